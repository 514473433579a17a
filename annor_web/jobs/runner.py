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
from annor_web.jobs import leases, queue
from annor_web.jobs.handlers import HANDLERS, handler
from annor_web.jobs.models import UNFINISHED, Job, State
from indexing.errors import AnnorError
from indexing.stores.base import StoreError

# A job on up to this many photos is done within the request that asks for it.
SMALL = 500

log = logging.getLogger(__name__)
_running: set[Job] = set()
# While this process is draining the queue: how to tell that it should stop.
_draining: list[Callable[[], bool]] = []


def next_job(ahead_of: int | None = None) -> int | None:
    """The id of the most urgent job that can run now; with `ahead_of`, of one that may interrupt that priority."""
    firsts = (
        Job.objects.filter(state=State.WAITING, kind=kind)
        .order_by("priority", "id")
        .values_list("priority", "id", "kind")
        .first()
        for kind in HANDLERS
    )
    for priority, pk, kind in sorted(filter(None, firsts)):
        urgent = ahead_of is None or priority < ahead_of or (handler(kind).per_photo and priority < queue.BULK)
        if urgent and handler(kind).ready():
            return pk
    return None


def drain(should_stop: Callable[[], bool] = lambda: False) -> None:
    _draining.append(should_stop)
    try:
        while not should_stop() and (job_id := next_job()):
            run(job_id)
    finally:
        _draining.pop()


def give_way(priority: int) -> None:
    """In the midst of a long job, run those that are more urgent. Only a worker does; a command keeps to its own."""
    while _draining and priority >= queue.URGENT and not is_stopping() and (job_id := next_job(ahead_of=priority)):
        run(job_id)


def is_stopping() -> bool:
    return any(should_stop() for should_stop in _draining)


def finish_if_small(job: Job, photos: int, small: int = SMALL) -> Job:
    """Run a job now if that takes a moment, so that the next page shows its outcome. Else a worker will."""
    if photos <= small:
        run(job.pk)
    job.refresh_from_db()
    if job.state == State.FAILED:
        raise AnnorError(job.error)
    if job.state == State.WAITING:
        queue.wake()
    return job


def see_through(jobs: QuerySet[Job]) -> None:
    """Return when these jobs have ended, whether they run here or in a worker that holds them already."""
    while jobs.filter(state__in=UNFINISHED).exists():
        leases.release_abandoned()
        for job_id in jobs.filter(state=State.WAITING).values_list("pk", flat=True):
            give_way(queue.BULK)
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
    except leases.StoppedError:
        pass  # Whoever stopped it has said what becomes of it.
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
