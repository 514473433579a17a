from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from annor_web.cli import options, output
from annor_web.startup import set_up

if TYPE_CHECKING:
    from annor_web.jobs.models import Job

JOB = click.argument("which", metavar="ID|KIND")


@click.group()
def jobs() -> None:
    """List, cancel and retry background work."""


@jobs.command("list")
@options.as_json
def list_jobs(as_json: bool) -> None:
    """The queues of single photos, then every other job that is not done."""
    set_up()
    from annor_web.jobs import overview
    from annor_web.jobs.api import JobSerializer
    from annor_web.jobs.models import State

    for each in overview.queues():
        text = f"{each.kind}\t{each.left:,} left, {each.failed:,} failed, {each.cancelled:,} cancelled\t{each.outage}"
        output.emit(as_json, asdict(each), text.rstrip())
    for job in JobSerializer(overview.described(overview.long_jobs().exclude(state=State.DONE)), many=True).data:
        text = "{id}\t{title} {about}\t{state}\t{done:,} of {total:,}\t{error}".format(**job)
        output.emit(as_json, job, text.rstrip())


@jobs.command()
@JOB
def cancel(which: str) -> None:
    """Cancel a job, or all the unfinished of a kind."""
    set_up()
    from annor_web.jobs import control

    output.note(f"Cancelled {output.count(control.cancel(*_named(which)), 'job')}.")


@jobs.command()
@JOB
def retry(which: str) -> None:
    """Queue a job again for the site's workers, or all of a kind that failed or were cancelled."""
    set_up()
    from annor_web.jobs import control

    output.note(f"Queued {output.count(control.retry(*_named(which)), 'job')}.")


def result_of(job: "Job", what: str) -> dict[str, Any]:
    """See a job through, and fail with its cause unless it is done."""
    from annor_web.cli.following import run_here

    if (job := run_here(job, what)).error:
        raise click.ClickException(job.error)
    return job.result or {}


def _named(which: str) -> tuple[str, int | None]:
    from annor_web.jobs.handlers import HANDLERS
    from annor_web.jobs.models import Job

    if which in HANDLERS:
        return which, None
    if which.isdecimal() and len(which) < 19 and (job := Job.objects.filter(pk=int(which)).first()):
        return job.kind, job.pk
    raise click.ClickException(f"There is no job {which}. Give an id, or one of: {', '.join(HANDLERS)}.")
