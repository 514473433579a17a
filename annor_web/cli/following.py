"""Seeing a job through from the command line, whether or not a server is running."""

import threading

import click
from django.db import connection

from annor_web.cli import output
from annor_web.jobs import control, runner
from annor_web.jobs.models import Job


def run_here(job: Job, what: str) -> Job:
    """Run it, or wait for the worker that has it, under a progress bar. Ctrl+C cancels it. Returns it as it ended."""
    row, ended = Job.objects.filter(pk=job.pk), threading.Event()

    def watch() -> None:
        with output.progress(what, None) as bar:
            while not ended.wait(0.25):
                for done, total, step in row.values_list("done", "total", "step"):
                    bar.unit = f" {step or 'photos'}"
                    output.follow(bar)(done, total)
        connection.close()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        runner.see_through(row)
    except KeyboardInterrupt:
        control.cancel(job.kind, job.pk)
        raise
    finally:
        ended.set()
        watcher.join()
    if (found := row.first()) is None:
        raise click.ClickException("An admin discarded it.")
    return found
