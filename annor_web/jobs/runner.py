"""Running jobs, in a Celery worker or in a command that has no server to lean on."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from django.db import DatabaseError
from django.db.models import QuerySet

from annor_web.failures import plain_message
from annor_web.jobs import leases
from annor_web.jobs.handlers import HANDLERS, handler
from annor_web.jobs.models import UNFINISHED, Job, State
from indexing.errors import AnnorError
from indexing.stores.base import StoreError

log = logging.getLogger(__name__)
_running: set[Job] = set()


def next_job() -> int | None:
    """The id of the most urgent job that can run now."""
    firsts = (
        Job.objects.filter(state=State.WAITING, kind=kind)
        .order_by("priority", "id")
        .values_list("priority", "id", "kind")
        .first()
        for kind in HANDLERS
    )
    return next((pk for _, pk, kind in sorted(filter(None, firsts)) if handler(kind).ready()), None)


def drain(should_stop: Callable[[], bool] = lambda: False) -> None:
    while not should_stop() and (job_id := next_job()):
        run(job_id)


def see_through(jobs: QuerySet[Job]) -> None:
    """Return when these jobs have ended, whether they run here or in a worker that holds them already."""
    while jobs.filter(state__in=UNFINISHED).exists():
        leases.release_abandoned()
        for job_id in jobs.filter(state=State.WAITING).values_list("pk", flat=True):
            run(job_id)
        time.sleep(0.05)


def run(job_id: int, work: Callable[[Job], None] | None = None) -> None:
    """Claim and run a job, unless another worker has it. `work` stands in for its handler's `run`."""
    if (job := leases.claim(job_id)) is None:
        return
    try:
        with _kept_alive(job):
            (work or handler(job.kind).run)(job)
        leases.finish(job)
    except Exception as error:
        cause = plain_message(error)
        log.error("%s failed: %s", job, cause or repr(error), exc_info=cause is None)
        # Another try will not mend a damaged photo, but a busy database may be free by then.
        retry = isinstance(error, StoreError) or not isinstance(error, AnnorError)
        leases.release(job, cause or f"Unexpected {type(error).__name__}; the log has more.", retry)


def is_busy() -> bool:
    return bool(_running)


@contextmanager
def _kept_alive(job: Job) -> Iterator[None]:
    _start_heartbeat()
    _running.add(job)
    try:
        yield
    finally:
        _running.discard(job)


@cache
def _start_heartbeat() -> None:
    threading.Thread(target=_renew_leases, daemon=True).start()


def _renew_leases() -> None:
    while True:
        time.sleep(leases.LEASE.total_seconds() / 6)
        for job in _running.copy():
            try:
                leases.renew(job)
            except DatabaseError as error:
                log.warning("Could not renew the lease of %s: %s", job, error)
