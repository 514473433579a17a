"""The `annor` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import gc
import io
import os
import sys

import click

from annor_web.cli import (
    backup,
    bin,
    datasets,
    doctor,
    evaluate,
    evaluate_broader,
    evaluate_search,
    exporting,
    importing,
    jobs,
    reindex,
    search,
    serving,
    tagging,
    users,
    words,
)
from annor_web.failures import plain_message


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="annor")
def annor() -> None:
    """Annor tags photos in your own words."""


for command in (
    serving.serve,
    serving.worker,
    importing.import_,
    exporting.export,
    tagging.tag,
    search.search,
    reindex.reindex,
    datasets.datasets,
    bin.bin_,
    words.words,
    jobs.jobs,
    evaluate.evaluate,
    users.user,
    backup.backup,
    backup.restore,
    doctor.doctor,
):
    annor.add_command(command)
evaluate.evaluate.add_command(evaluate_search.search)
evaluate.evaluate.add_command(evaluate_broader.broader)


def main() -> None:
    # Work is spread over the cores a photo at a time; libraries' own threads would only fight for them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    # Modules and labels are many small objects that live to the end. Search them for cycles less often.
    gc.set_threshold(5000)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A tag in any script must print in any locale.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        annor(prog_name="annor")
    except Exception as error:
        if (message := plain_message(error)) is None:
            raise
        sys.exit(f"Error: {message}")
