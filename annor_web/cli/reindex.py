import os
import sys
from dataclasses import asdict

import click

from annor_web.cli import options, output
from annor_web.startup import set_up


@click.command()
@options.as_json
def reindex(as_json: bool) -> None:
    """Rebuild the index from the originals, while the old one serves. If stopped, run it again to go on."""
    set_up()
    from annor_web.tagging.reindex import reindex as rebuild

    os.nice(10)  # Someone waiting on the site goes first.
    with output.progress("Reindexing", None) as bar:
        outcome = rebuild(output.follow(bar))
    output.note_skipped(outcome.skipped)
    if not outcome.switched:
        output.note("The new index lacks those photos. Restore or delete them, and run `annor reindex` again.")
    serving = f"generation {outcome.generation} is" if outcome.switched else "the old index is still"
    output.emit(as_json, asdict(outcome), f"Indexed {output.count(outcome.indexed, 'photo')}; {serving} serving.")
    sys.exit(bool(outcome.skipped) or not outcome.switched)
