"""What a long job calls as it goes."""

from annor_web.jobs import leases
from annor_web.jobs.models import Job
from indexing.errors import AnnorError


class StoppedError(AnnorError):
    """The job was cancelled, or another worker has it now."""


def report(job: Job, done: int, total: int, step: str = "") -> None:
    """Record how far the job is. Raises `StoppedError` if it should not go on."""
    if not leases.held(job).update(step=step, done=done, total=total):
        raise StoppedError("It was stopped.")
