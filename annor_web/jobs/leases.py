"""Who holds a job, and for how long. Every change is a conditional UPDATE, so any number of workers can race."""

import os
import socket
import uuid
from datetime import timedelta
from functools import cache
from pathlib import Path

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from annor_web.jobs.handlers import handler
from annor_web.jobs.models import Job, State
from indexing.errors import AnnorError

LEASE = timedelta(seconds=30)
RENEWAL = LEASE / 6
MAX_ATTEMPTS = 3
# By the database's clock, since machines' clocks differ.
_END = Now() + LEASE


class StoppedError(AnnorError):
    """The job was cancelled, or another worker has it now."""


def claim(job_id: int) -> Job | None:
    """None if another worker was first."""
    row, mine = Job.objects.filter(pk=job_id), {"state": State.RUNNING, "holder": f"{_machine()}:{os.getpid()}"}
    won = row.filter(state=State.WAITING).update(**mine, lease_until=_END, attempts=F("attempts") + 1, paced=None)
    return row.filter(**mine).first() if won else None


def held(job: Job) -> QuerySet[Job]:
    """The job's row, unless the lease was lost. Each claim counts an attempt, which tells holders apart."""
    return Job.objects.filter(pk=job.pk, state=State.RUNNING, attempts=job.attempts)


def renew(job: Job) -> None:
    held(job).update(lease_until=_END)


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


def hand_back(job: Job, cause: str = "") -> None:
    """For a worker that is shutting down, or has lost a server, which is no fault of the job's."""
    held(job).update(state=State.WAITING, forgiven=F("forgiven") + 1, error=cause)


def give_grace() -> None:
    """After a spell in which nobody could renew a lease, each holder gets time to."""
    soon = Now() + 3 * RENEWAL
    Job.objects.filter(state=State.RUNNING, lease_until__lt=soon).update(lease_until=soon)


def release_abandoned() -> None:
    for job in Job.objects.filter(state=State.RUNNING).annotate(now=Now()):
        if (job.lease_until and job.lease_until < job.now) or _died_here(job.holder):
            release(job, "The worker stopped each time it tried this. It may be short of memory.")


def _died_here(holder: str) -> bool:
    """A holder on this machine can be seen to be gone, with no wait for its lease to end."""
    machine, _, pid = holder.rpartition(":")
    try:
        if machine == _machine():
            os.kill(int(pid), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


@cache
def _machine() -> str:
    """Names the processes whose ids this one can see. Containers and cloned machines may share a host name."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text()[:13]
        return f"{socket.gethostname()}/{boot}/{Path('/proc/self/ns/pid').stat().st_ino}"
    except OSError:  # Not Linux.
        return f"{socket.gethostname()}/{uuid.getnode():x}"
