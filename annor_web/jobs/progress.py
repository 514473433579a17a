"""What a long job calls as it goes."""

import time
from collections.abc import Iterator, Sequence

from django.db import connection
from django.utils import timezone

from annor_web.jobs import leases, runner
from annor_web.jobs.leases import StoppedError
from annor_web.jobs.models import Job

__all__ = ["StoppedError", "in_batches", "report", "restfully"]

BATCH = 500


def report(job: Job, done: int, total: int, step: str = "") -> None:
    """Record how far the job is, after running any that are more urgent. Raises `StoppedError` if it must end."""
    if not connection.in_atomic_block:  # Another job's work must not join this one's transaction.
        runner.give_way(job.priority)
        if runner.is_stopping():
            leases.hand_back(job)
    if job.paced is None or step != job.step:
        job.step, job.paced, job.paced_from = step, timezone.now(), done
    if not leases.held(job).update(step=step, done=done, total=total, paced=job.paced, paced_from=job.paced_from):
        raise StoppedError("It was stopped.")


def restfully(ids: Sequence[int], size: int = BATCH) -> Iterator[Sequence[int]]:
    """For work that writes a batch in each transaction. SQLite keeps no queue of writers, so it rests in between."""
    rest = 0.0
    for start in range(0, len(ids), size):
        time.sleep(rest)
        began = time.monotonic()
        yield ids[start : start + size]
        rest = min(time.monotonic() - began, 0.1)


def in_batches(job: Job, ids: Sequence[int], size: int = BATCH) -> Iterator[Sequence[int]]:
    """The same for a job, with a report before each."""
    for number, batch in enumerate(restfully(ids, size)):
        report(job, number * size, len(ids), "photos")
        yield batch
