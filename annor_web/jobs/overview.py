"""Jobs as an admin sees them: the long ones singly, and those of single photos as a queue for each kind."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Min, QuerySet
from django.utils import timezone

from annor_web.jobs.handlers import HANDLERS, handler
from annor_web.jobs.models import UNFINISHED, Job, State

# A queue's pace is that of its latest jobs, within this time.
PACE_JOBS, PACE_WINDOW = 200, timedelta(minutes=2)


@dataclass(frozen=True)
class Queue:
    """`done` counts the jobs that have finished since the oldest of those `left` was added."""

    kind: str
    title: str
    left: int
    done: int
    failed: int
    cancelled: int
    seconds_left: float | None
    ready: bool
    outage: str

    @property
    def total(self) -> int:
        return self.done + self.left


def photo_kinds() -> list[str]:
    return [kind for kind in HANDLERS if handler(kind).per_photo]


def long_jobs() -> QuerySet[Job]:
    return Job.objects.filter(kind__in=HANDLERS.keys() - photo_kinds())


def queues() -> list[Queue]:
    return [_queue(kind) for kind in photo_kinds()]


def is_stalled(kind: str) -> bool:
    return bool(_outage(kind))


def described(jobs: Iterable[Job]) -> list[Job]:
    """Gives each its `title`, and the name of what it is `about`, in one query for each kind."""
    jobs, by_kind = list(jobs), defaultdict(list)
    for job in jobs:
        by_kind[job.kind].append(job)
    for kind, some in by_kind.items():
        model = handler(kind).about
        subjects = model._base_manager.in_bulk([job.subject for job in some]) if model else {}
        for job in some:
            vars(job).update(title=handler(kind).title or kind.capitalize(), about=str(subjects.get(job.subject, "")))
    return jobs


def _queue(kind: str) -> Queue:
    jobs, now = Job.objects.filter(kind=kind), timezone.now()
    left = jobs.filter(state__in=UNFINISHED).aggregate(count=Count("*"), oldest=Min("pk"))
    began = jobs.filter(pk=left["oldest"] or 0).values_list("created", flat=True).first() or now
    finished = jobs.filter(state=State.DONE, finished__gte=began)
    latest = finished.filter(finished__gte=now - PACE_WINDOW).order_by("-finished")[:PACE_JOBS]
    times = [each for each in latest.values_list("finished", flat=True) if each]
    return Queue(
        kind,
        handler(kind).title or kind.capitalize(),
        left["count"],
        finished.count(),
        jobs.filter(state=State.FAILED).count(),
        jobs.filter(state=State.CANCELLED).count(),
        left["count"] * (now - times[-1]).total_seconds() / len(times) if len(times) > 2 else None,
        handler(kind).ready(),
        _outage(kind),
    )


def _outage(kind: str) -> str:
    """What has sent a job of the kind back, if anything. Only those at the head of the queue are ever tried."""
    heads = (Job.objects.filter(state=state, kind=kind).order_by("priority", "id").first() for state in UNFINISHED)
    return next((head.error for head in heads if head and head.forgiven and head.error), "")
