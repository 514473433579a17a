"""What the admin pages do, for scripts. These reach the shared datasets only, but for jobs."""

from dataclasses import asdict

import click

from annor_web.cli import options, output, tree
from annor_web.startup import set_up

JOB = click.argument("which", metavar="ID|KIND")


@click.group()
def words() -> None:
    """List, rename, merge, hide and arrange the shared datasets' words."""
    set_up()


for command in tree.COMMANDS:
    words.add_command(command)


@words.command("list")
@click.argument("part", default="")
@options.as_json
def list_words(part: str, as_json: bool) -> None:
    """The words, or those that contain PART, the most used first."""
    from annor_web.admin.words import words_of

    for each in words_of(None, part):
        notes = [f"also {', '.join(each.aliases)}"] * bool(each.aliases) + ["hidden"] * each.hidden
        output.emit(as_json, asdict(each), "\t".join([f"{each.photos:,}", each.word, *notes]))


@words.command()
@click.argument("word")
@click.argument("to")
@click.option("--merge", is_flag=True, help="Go ahead if TO is in use too.")
def rename(word: str, to: str, merge: bool) -> None:
    """Rename WORD, which becomes an alias of TO."""
    from annor_web.cli.following import run_here
    from annor_web.failures import UnconfirmedError
    from annor_web.library import respelling

    try:
        job = run_here(respelling.rename(None, word, to, confirm=merge), "Renaming")
    except UnconfirmedError as error:
        raise click.ClickException(f"{error} To do so, add --merge.") from error
    if job.error or not job.result:
        raise click.ClickException(job.error)
    output.note(f"Renamed on {output.count(job.result['photos'], 'photo')}.")


@words.command()
@click.argument("word")
@click.option("--undo", is_flag=True, help="Suggest it again.")
def hide(word: str, undo: bool) -> None:
    """Never suggest or complete WORD."""
    from annor_web.library import respelling

    respelling.set_hidden(word, not undo)


@click.group()
def jobs() -> None:
    """List, cancel and retry background work."""
    set_up()


@jobs.command("list")
@options.as_json
def list_jobs(as_json: bool) -> None:
    """The queues of single photos, then every other job that is not done."""
    from annor_web.jobs import overview
    from annor_web.jobs.api import JobSerializer
    from annor_web.jobs.models import State

    for each in overview.queues():
        text = f"{each.kind}\t{each.left:,} left, {each.failed:,} failed, {each.cancelled:,} cancelled"
        output.emit(as_json, asdict(each), text)
    for job in JobSerializer(overview.described(overview.long_jobs().exclude(state=State.DONE)), many=True).data:
        text = "{id}\t{title} {about}\t{state}\t{done:,} of {total:,}\t{error}".format(**job)
        output.emit(as_json, job, text.rstrip())


@jobs.command()
@JOB
def cancel(which: str) -> None:
    """Cancel a job, or all the unfinished of a kind."""
    from annor_web.jobs import control

    output.note(f"Cancelled {output.count(control.cancel(*_named(which)), 'job')}.")


@jobs.command()
@JOB
def retry(which: str) -> None:
    """Queue a job again for the site's workers, or all of a kind that failed or were cancelled."""
    from annor_web.jobs import control

    output.note(f"Queued {output.count(control.retry(*_named(which)), 'job')}.")


def _named(which: str) -> tuple[str, int | None]:
    from annor_web.jobs.handlers import HANDLERS
    from annor_web.jobs.models import Job

    if which in HANDLERS:
        return which, None
    if which.isdecimal() and len(which) < 19 and (job := Job.objects.filter(pk=int(which)).first()):
        return job.kind, job.pk
    raise click.ClickException(f"There is no job {which}. Give an id, or one of: {', '.join(HANDLERS)}.")
