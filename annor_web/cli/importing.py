import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from annor_web.cli import options, output
from annor_web.cli.regions import prepare_regions
from annor_web.startup import set_up
from annotation.formats.records import Collection

if TYPE_CHECKING:
    from annor_web.library.importing import Report


@click.command("import")
@click.argument("path", type=options.EXISTING)
@click.option("--dataset", metavar="NAME", help="The shared dataset to add to.  [default: the folder's name]")
@click.option("--partial", is_flag=True, help="A photo may show words that its row leaves out.")
@options.as_json
def import_(path: Path, dataset: str | None, partial: bool, as_json: bool) -> None:
    """Import a folder of photos, with the labels in its keywords.csv or COCO file."""
    from annotation.formats.registry import read_collection
    from indexing.photos.files import printable

    collection = read_collection(path)
    output.note_passed_over(collection.passed_over)
    if not collection.photos and not collection.skipped:
        raise click.ClickException(f"{printable(path)} has no photos.")
    os.nice(10)  # Someone waiting on the site goes first.
    name = dataset or printable((path if path.is_dir() else path.parent).resolve().name)
    report = import_collection(collection, name, partial)

    for file, kept in report.duplicates:
        output.note(f"{file} has the same bytes as {kept}; they are one photo, with the keywords of both.")
    output.note_skipped(report.skipped)
    output.emit(
        as_json,
        {"photos": report.photos, "regions": report.regions, "skipped": [asdict(each) for each in report.skipped]},
        f"Imported {output.count(report.photos, 'photo')} ({report.new:,} new), "
        f"{output.count(report.regions, 'region')} and "
        f"{output.count(len(collection.words), 'word')} into “{name}”; skipped {len(report.skipped):,}.",
    )
    sys.exit(bool(report.skipped))


def import_collection(collection: Collection, name: str, partial: bool, method: str | None = None) -> "Report":
    """For one `method` alone, the model is left out if that can do without it."""
    set_up()
    from django.core.exceptions import ObjectDoesNotExist
    from django.db import IntegrityError

    from annor_web.library.importing import import_photos, shared_dataset
    from annor_web.tagging.files import warm_up
    from annor_web.tagging.parts import EMBEDDINGS, FEATURES, PARTS, part_of
    from indexing.networks.weights import WeightsError

    parts = [FEATURES] if method and part_of(method) is FEATURES else list(PARTS)
    try:
        if EMBEDDINGS in parts:
            output.prepare_model()
            warm_up(collection.words)
    except WeightsError as error:
        if method:
            raise
        output.note(f"{error} The photos are imported for the ANNOR methods; `auto` takes them up when it can.")
        parts = [FEATURES]
    dataset = shared_dataset(name)
    if had := dataset.photos.count():
        output.note(f"Adding to “{dataset.name}”, which has {output.count(had, 'photo')}. --dataset names another.")
    try:
        with output.progress("Importing", len(collection.photos)) as bar:
            report = import_photos(collection, dataset, not partial, bar.update, parts)
        if report.regions and EMBEDDINGS in parts:
            prepare_regions()
        return report
    except (IntegrityError, ObjectDoesNotExist) as error:
        raise click.ClickException("The dataset, or one of its photos, was deleted during the import.") from error
