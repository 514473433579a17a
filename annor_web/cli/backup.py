import os
import sys
from dataclasses import asdict
from pathlib import Path

import click

from annor_web.cli import options, output, steps
from annor_web.startup import set_up


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--photos/--no-photos", default=True, show_default=True, help="Include the originals and thumbnails.")
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists, once the new backup is whole.")
@options.as_json
def backup(file: Path, photos: bool, overwrite: bool, as_json: bool) -> None:
    """Write every account, photo and label to one file. The site may go on running."""
    if file.exists() and not (overwrite and file.is_file()):
        raise click.ClickException(f"{file} exists already. Name a new file, or give --overwrite.")
    if not file.parent.is_dir():
        raise click.ClickException(f"There is no folder {file.parent}.")
    set_up()
    from annor_web.exchange.backup.writing import back_up

    os.nice(10)  # Someone waiting on the site goes first.
    with steps.shown() as progress:
        outcome = back_up(file, photos, progress)
    output.note_skipped(outcome.skipped)
    if outcome.in_place:
        output.note(f"{output.count(outcome.in_place, 'original')} imported in place must be backed up separately.")
    size, what = file.stat().st_size, output.count(outcome.photos, "photo")
    text = f"Backed up {what if photos else f'the records of {what}'} to {file} ({size / 1e6:,.1f} MB)."
    output.emit(as_json, asdict(outcome) | {"bytes": size}, text)
    sys.exit(bool(outcome.skipped))


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.as_json
def restore(file: Path, as_json: bool) -> None:
    """Restore a backup into an installation that has no data."""
    set_up()
    from django.conf import settings

    from annor_web.exchange.backup import restoring

    with steps.shown() as progress:
        outcome = restoring.restore(file, progress)
    if outcome.queued:
        output.note(f"Queued {output.count(outcome.queued, 'photo')} for the index; `annor serve` takes them up.")
    if outcome.without_original:
        output.note(
            f"The backup lacks {output.count(outcome.without_original, 'original')}. "
            f"Copy the old home's photos folder to {'the bucket' if settings.PHOTOS_URL else settings.MEDIA_ROOT}."
        )
    text = f"Restored {output.count(outcome.photos, 'photo')} and {output.count(outcome.users, 'account')}."
    output.emit(as_json, asdict(outcome), text)
