import os
import sys

import click

from annor_web.cli import options, output
from annor_web.startup import set_up
from annotation.formats.records import Skipped


@click.command()
@click.option("--dataset", metavar="NAME", help="Only this dataset's photos, in place.")
@options.as_json
def reindex(dataset: str | None, as_json: bool) -> None:
    """Rebuild the index from the originals, while the old one serves. If stopped, run it again to go on."""
    set_up()
    from annor_web.cli.following import run_here
    from annor_web.jobs import runner
    from annor_web.jobs.models import Job, State
    from annor_web.library.access import any_dataset_named
    from annor_web.tagging.reindex import request_reindex

    os.nice(10)  # Someone waiting on the site goes first.
    job = run_here(request_reindex(any_dataset_named(dataset) if dataset else None, wake_workers=False), "Reindexing")
    runner.see_through(Job.objects.filter(kind="tidy"))
    outcome = job.result or {}
    if "indexed" not in outcome:
        raise click.ClickException(job.error)
    output.note_skipped(Skipped(**each) for each in outcome["skipped"])
    output.note(job.error)
    serving = f"generation {outcome['generation']} is" if outcome["switched"] or dataset else "the old index is still"
    output.emit(as_json, outcome, f"Indexed {output.count(outcome['indexed'], 'photo')}; {serving} serving.")
    sys.exit(job.state != State.DONE)
