"""Who holds a job, and for how long. Every change is a conditional UPDATE, so any number of workers can race."""

import os
import socket
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annor_web.jobs.handlers import handler
from annor_web.jobs.models import Job, State
from indexing.errors import AnnorError

LEASE = timedelta(seconds=30)
MAX_ATTEMPTS = 3


class StoppedError(AnnorError):
    """The job was cancelled, or another worker has it now."""


def claim(job_id: int) -> Job | None:
    """None if another worker was first."""
    with transaction.atomic():
        won = Job.objects.filter(pk=job_id, state=State.WAITING).update(
            state=State.RUNNING,
            holder=f"{socket.gethostname()}:{os.getpid()}",
            lease_until=_from_now(),
            attempts=F("attempts") + 1,
            paced=None,
        )
        return Job.objects.get(pk=job_id) if won else None


def held(job: Job) -> QuerySet[Job]:
    """The job's row, unless the lease was lost. Each claim counts an attempt, which tells holders apart."""
    return Job.objects.filter(pk=job.pk, state=State.RUNNING, attempts=job.attempts)


def renew(job: Job) -> None:
    held(job).update(lease_until=_from_now())


@transaction.atomic
def finish(job: Job) -> None:
    if held(job).update(state=State.DONE, error="", result=job.result, finished=timezone.now()):
        handler(job.kind).commit(job)


@transaction.atomic
def release(job: Job, cause: str, retry: bool = True) -> None:
    """Hand a job back for another attempt, or give it up."""
    again = retry and job.attempts - job.forgiven < MAX_ATTEMPTS
    if again:
        held(job).update(state=State.WAITING, error=cause)
    elif held(job).update(state=State.FAILED, error=cause, result=job.result, finished=timezone.now()):
        handler(job.kind).fail(job, cause)


def hand_back(job: Job) -> None:
    """For a worker that is shutting down, which is no fault of the job's."""
    held(job).update(state=State.WAITING, forgiven=F("forgiven") + 1)


def release_abandoned() -> None:
    for job in Job.objects.filter(state=State.RUNNING):
        if (job.lease_until and job.lease_until < timezone.now()) or _died_here(job.holder):
            release(job, "The worker stopped each time it tried this. It may be short of memory.")


def _died_here(holder: str) -> bool:
    """A holder on this machine can be seen to be gone, with no wait for its lease to end."""
    host, _, pid = holder.rpartition(":")
    try:
        if host == socket.gethostname():
            os.kill(int(pid), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def _from_now() -> datetime:
    return timezone.now() + LEASE
