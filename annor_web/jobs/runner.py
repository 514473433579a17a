"""Running jobs, in a Celery worker or in a command that has no server to lean on."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from django import db
from django.db import connection
from django.db.models import QuerySet, Subquery

from annor_web.failures import is_outage, plain_message
from annor_web.jobs import leases, queue
from annor_web.jobs.handlers import HANDLERS, handler, queue_of
from annor_web.jobs.models import UNFINISHED, Job, State
from annor_web.logs import current_job
from indexing.errors import AnnorError
from indexing.stores.base import StoreError

# A job on up to this many photos is done within the request that asks for it.
SMALL = 500
# After an outage has stopped a job, its kind waits this many seconds, and as long again as that try took.
REST = 2

log = logging.getLogger(__name__)
_kinds = list(HANDLERS)
_resting: dict[str, float] = {}
_running: set[Job] = set()
# Jobs that could not be handed back, since it was the database that failed.
_stranded: list[Job] = []
# While this process is draining the queue: how to tell that it should stop.
_draining: list[Callable[[], bool]] = []


def limit_to(queues: Collection[str]) -> None:
    """This process is to draw jobs from these queues only."""
    _kinds[:] = [kind for kind in HANDLERS if queue_of(kind) in queues]


def next_job(ahead_of: int | None = None) -> int | None:
    """The id of the most urgent job that can run now; with `ahead_of`, of one that may interrupt that priority."""
    with connection.cursor() as cursor:
        cursor.execute(*_firsts(tuple(_kinds)))
        firsts = sorted(cursor.fetchall())
    for priority, pk, kind in firsts:
        urgent = ahead_of is None or priority < ahead_of or (handler(kind).per_photo and priority < queue.BULK)
        if urgent and _resting.get(kind, 0) < time.monotonic() and handler(kind).ready():
            return pk
    return None


@cache
def _firsts(kinds: tuple[str, ...]) -> tuple[str, Any]:
    """A query for the first waiting job of each kind. It takes far longer to compile than to run."""
    waiting = Job.objects.filter(state=State.WAITING).order_by("priority", "id").values("pk")
    firsts: list[Any] = [Subquery(waiting.filter(kind=kind)[:1]) for kind in kinds]
    return Job.objects.filter(pk__in=firsts).values_list("priority", "id", "kind").query.sql_with_params()


def drain(should_stop: Callable[[], bool] = lambda: False) -> None:
    _draining.append(should_stop)
    try:
        with _past_outages():
            while not should_stop() and (job_id := next_job()):
                with _past_outages():
                    run(job_id)
    finally:
        _draining.pop()


def give_way(priority: int) -> None:
    """In the midst of a long job, run those that are more urgent. Only a worker does; a command keeps to its own."""
    while _draining and priority >= queue.URGENT and not is_stopping() and (job_id := next_job(ahead_of=priority)):
        with _past_outages():
            run(job_id)


def is_stopping() -> bool:
    return any(should_stop() for should_stop in _draining)


def finish_if_small(job: Job, photos: int, small: int = SMALL) -> Job:
    """Run a job now if that takes a moment, so that the next page shows its outcome. Else a worker will."""
    if photos <= small:
        with _past_outages():
            run(job.pk)
    job.refresh_from_db()
    if job.state == State.FAILED:
        raise AnnorError(job.error)
    if job.state == State.WAITING:
        queue.wake(job.kind)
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
    """Claim and run a job, unless another worker has it. `work` stands in for its handler's `run`.

    An outage is raised again, with the job waiting and no attempt used up.
    """
    if (job := leases.claim(job_id)) is None:
        return
    began, named = time.monotonic(), current_job.set(job)
    try:
        with _kept_alive(job):
            (work or handler(job.kind).run)(job)
        leases.finish(job)
        log.info("Done in %.2f s.", time.monotonic() - began)
    except leases.StoppedError:
        pass  # Whoever stopped it has said what becomes of it.
    except Exception as error:
        cause = plain_message(error)
        if is_outage(error):
            _resting[job.kind] = 2 * time.monotonic() - began + REST
            _postpone(job, cause or "")
            raise
        log.error("Failed: %s", cause or repr(error), exc_info=cause is None)
        # Another try will not mend a damaged photo, but a busy database may be free by then.
        retry = isinstance(error, StoreError) or not isinstance(error, AnnorError)
        leases.release(job, cause or f"Unexpected {type(error).__name__}; the log has more.", retry)
    finally:
        current_job.reset(named)


def _postpone(job: Job, cause: str) -> None:
    if cause != job.error:  # It is tried every few seconds, perhaps for hours.
        log.warning("Waiting. %s", cause)
    try:
        leases.hand_back(job, cause)
    except db.Error:
        _stranded.append(job)


@contextmanager
def _past_outages() -> Iterator[None]:
    """The sweep comes back to what was left."""
    try:
        yield
    except Exception as error:
        if not is_outage(error):
            raise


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
        time.sleep(leases.RENEWAL.total_seconds())
        try:
            for job in _running.copy():
                leases.renew(job)
            while _stranded:
                leases.hand_back(_stranded[0])
                _stranded.pop(0)
        except db.Error as error:
            log.warning("Could not renew the leases: %s", plain_message(error) or error)
