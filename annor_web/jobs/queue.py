"""Adding jobs."""

import logging
import time
from functools import partial
from typing import Any

from django.db import transaction

from annor_web.jobs.handlers import queue_of
from annor_web.jobs.models import UNFINISHED, Job, State

# A person who is waiting goes first. An upload's other features follow, ahead of bulk work.
URGENT, SOON, BULK = 0, 1_000_000, 2_000_000
# Upkeep, which nobody waits for, gives way to everything.
UPKEEP = 3_000_000

# A broker that has failed is left alone for this many seconds, so that uploads do not each wait for it.
REST = 10

log = logging.getLogger(__name__)
_resting_until = 0.0


@transaction.atomic(savepoint=False)
def enqueue(kind: str, subject: int = 0, priority: int = URGENT, wake_workers: bool = True, given: Any = None) -> Job:
    """Call it in the transaction of its cause, so that neither exists without the other."""
    job = Job.objects.filter(kind=kind, subject=subject).exclude(state=State.DONE).last()
    if job is None or job.state not in UNFINISHED:
        if job:  # The new job answers for the one that failed.
            job.delete()
        job = Job.objects.create(kind=kind, subject=subject, priority=priority, given=given)
    elif priority < job.priority:  # Someone has begun to wait for it.
        Job.objects.filter(pk=job.pk).update(priority=priority)
    if wake_workers:
        transaction.on_commit(partial(wake, kind))
    return job


def wake(kind: str) -> None:
    """Send a worker to the table. A message that is lost only costs time: the sweep sends another."""
    from annor_web.celery import work

    global _resting_until
    try:
        if time.monotonic() >= _resting_until:
            work.apply_async(queue=queue_of(kind))
    except Exception as error:
        _resting_until = time.monotonic() + REST
        log.warning("The broker took no message, so jobs will start a few seconds late: %s", error)
