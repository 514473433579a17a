"""What an admin does to jobs: cancel them, and try them again."""

from collections.abc import Iterator

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annor_web.jobs import queue
from annor_web.jobs.handlers import handler
from annor_web.jobs.models import GIVEN_UP, UNFINISHED, Job, State
from annor_web.jobs.progress import restfully

CANCELLED = "An admin cancelled it."
BATCH = 10_000


def cancel(kind: str, pk: int | None = None) -> int:
    """One job, or all of a kind. A job that is running stops at its next report. Returns how many there were."""
    count = 0
    for batch in _batches(kind, pk, UNFINISHED):
        with transaction.atomic():
            handler(kind).cancel(batch, CANCELLED)
            count += batch.update(state=State.CANCELLED, error=CANCELLED, finished=timezone.now())
    return count


def retry(kind: str, pk: int | None = None, wake_workers: bool = True) -> int:
    """Queue again one job, or all of a kind, that failed or was cancelled."""
    count = 0
    for batch in _batches(kind, pk, GIVEN_UP):
        with transaction.atomic():
            handler(kind).retry(batch)
            count += batch.update(state=State.WAITING, error="", finished=None, forgiven=F("attempts"))
    if count and wake_workers:
        queue.wake(kind)
    return count


def _batches(kind: str, pk: int | None, states: tuple[State, ...]) -> Iterator[QuerySet[Job]]:
    """A queue may hold a million, and one transaction for them all would keep uploads waiting."""
    jobs = Job.objects.filter(kind=kind, state__in=states)
    ids = [pk] if pk else sorted(jobs.values_list("pk", flat=True))
    for batch in restfully(ids, BATCH):
        # By exclusion, so that SQLite goes by the ids and not through the whole queue.
        yield Job.objects.filter(pk__in=batch).exclude(state__in=set(State) - set(states))
