import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annor_web.cli import options, output, steps
from annor_web.cli.regions import prepare_regions
from annor_web.startup import set_up
from annotation.formats.records import CODE_PAGES, AmbiguousColumnError, Collection, ReadOptions

if TYPE_CHECKING:
    from annor_web.exchange.importing.opening import Opened
    from annor_web.exchange.importing.photos import Report


@click.command("import")
@click.argument("path", type=options.EXISTING)
@click.option("--dataset", metavar="NAME", help="The shared dataset to add to.  [default: the folder's name]")
@click.option("--partial", is_flag=True, help="A photo may show words that its labels leave out.")
@click.option("--in-place", is_flag=True, help="Leave the photos where they are, and only read them.")
@click.option("--folder-names", is_flag=True, help="Take the folders that a photo lies in as keywords.")
@click.option("--keyword-column", metavar="HEADING", help="The column of a table that has the keywords.")
@click.option("--code-page", type=click.Choice(list(CODE_PAGES)), help="Of a zip's names, if they are not Unicode.")
@click.option("--preview", is_flag=True, help="Say what is there, and store nothing.")
@options.as_json
def import_(
    path: Path,
    dataset: str | None,
    partial: bool,
    in_place: bool,
    folder_names: bool,
    keyword_column: str | None,
    code_page: str | None,
    preview: bool,
    as_json: bool,
) -> None:
    """Import a folder, a zip or a label file. The format is detected. If stopped, run it again to go on."""
    set_up()
    from annor_web.exchange.importing.opening import check_in_place
    from annor_web.exchange.scratch import scratch_folder

    if in_place:
        check_in_place(path)
    os.nice(10)  # Someone waiting on the site goes first.
    with scratch_folder() as scratch:
        opened = _open(path, dataset, ReadOptions(folder_names, keyword_column, code_page), scratch)
        if opened.legacy_name and not code_page:
            output.note(
                f"The zip's names are not in Unicode. If “{opened.legacy_name}” looks wrong, give --code-page: "
                "cp936 for GBK, cp932 for Shift-JIS, cp866 for Cyrillic, and others in --help."
            )
        output.note_passed_over(opened.collection.passed_over)
        if preview:
            _show_preview(opened, as_json)
            sys.exit(bool(opened.collection.skipped))
        report = import_collection(opened.collection, opened.dataset, partial, in_place=in_place, known=opened.known)
    _show_report(report, opened.dataset, as_json)
    sys.exit(bool(report.skipped))


def import_collection(
    collection: Collection,
    name: str,
    partial: bool,
    methods: Sequence[str] = (),
    embed_only: bool = False,
    **settings: Any,
) -> "Report":
    """For some `methods` alone, what they can do without is left out of the index."""
    set_up()
    from django.core.exceptions import ObjectDoesNotExist
    from django.db import IntegrityError

    from annor_web.exchange.importing.datasets import shared_dataset
    from annor_web.exchange.importing.photos import Report, import_photos
    from annor_web.tagging.parts import EMBEDDINGS, FEATURES, PARTS, Part, part_of
    from annotation.methods import DEFAULT_METHOD
    from indexing.networks.weights import WeightsError

    everything = not methods or DEFAULT_METHOD in methods  # It knows a copy by its keypoints.
    parts: list[Part] = [part for part in PARTS if everything or part in map(part_of, methods)]
    parts = [EMBEDDINGS] if embed_only else parts
    try:
        if EMBEDDINGS in parts:
            output.prepare_model()
    except WeightsError as error:
        if methods:
            raise
        output.note(f"{error} The photos are imported for the ANNOR methods; `auto` takes them up when it can.")
        parts = [FEATURES]
    if not collection.photos:  # It would only leave an empty dataset.
        return Report.of(collection)
    dataset = shared_dataset(name)
    if had := dataset.photos.count():
        output.note(f"Adding to “{dataset.name}”, which has {output.count(had, 'photo')}. --dataset names another.")
    try:
        with steps.shown() as progress:
            report = import_photos(collection, dataset, not partial, progress, parts, **settings)
        if report.regions and EMBEDDINGS in parts:
            prepare_regions()
        return report
    except (IntegrityError, ObjectDoesNotExist) as error:
        raise click.ClickException("The dataset, or one of its photos, was deleted during the import.") from error


def _open(path: Path, dataset: str | None, given: ReadOptions, scratch: Path) -> "Opened":
    from annor_web.exchange.importing.opening import open_import

    try:
        with steps.shown() as progress:
            return open_import(path, dataset, given, scratch, progress)
    except AmbiguousColumnError as error:
        if given.keyword_column or not sys.stdin.isatty():
            raise click.ClickException(f"{error} Name one with --keyword-column.") from error
        output.note("\n".join([str(error), *(f"  {n}  {each}" for n, each in enumerate(error.choices, 1))]))
        chosen = click.prompt("The keywords are in", type=click.IntRange(1, len(error.choices)), err=True)
        return _open(path, dataset, replace(given, keyword_column=error.choices[chosen - 1]), scratch / "again")


def _show_preview(opened: "Opened", as_json: bool) -> None:
    from annor_web.exchange.importing.preview import preview

    found = preview(opened)
    words = [each["tag"] for each in found["words"]]
    where = f"which has {output.count(found['in_dataset'], 'photo')}" if found["in_dataset"] else "which is new"
    rows = {
        "Dataset": f"{found['dataset']}, {where}",
        "Photos": f"{found['photos']:,}{', all in the dataset already' * found['labels_only']}; "
        f"{found['labelled']:,} with keywords, {found['with_details']:,} with a title or other details",
        "Label files": _tally(found["formats"]),
        "Words": words and f"{len(words):,}: {', '.join(words[:12])}{', …' * (len(words) > 12)}",
        "Regions": found["regions"] and f"{found['regions']:,}, from {_tally(found['shapes'])}",
        "Cannot hold": _tally(found["unsupported"]),
        "Replaces": found["replaces"] and f"what {_first(found['replaces'])} said before",
        "Skipped": found["skipped"] and f"{len(found['skipped']):,}",
    }
    output.note_skipped(opened.collection.skipped)
    _note_namesakes(found["namesakes"])
    lines = [f"{name:<12} {value}" for name, value in rows.items() if value]
    output.emit(as_json, found, "\n".join([*lines, "Nothing has been stored."]))


def _show_report(report: "Report", dataset: str, as_json: bool) -> None:
    for file, kept in report.duplicates:
        output.note(f"{file} has the same bytes as {kept}; they are one photo, with the keywords of both.")
    output.note_skipped(report.skipped)
    _note_namesakes(report.namesakes)
    if report.unsupported:
        output.note(f"Shapes that no region can hold: {_tally(report.unsupported)}.")
    if report.repeated:
        output.note(f"Regions that are exact copies of another, and are kept once: {report.repeated:,}.")
    if report.withdrawn:
        output.note(f"Withdrew {output.count(report.withdrawn, 'tag')} that the label files no longer give.")
    data = {"photos": report.photos, "regions": report.regions, "skipped": [asdict(each) for each in report.skipped]}
    output.emit(
        as_json,
        data | {name: value for name in ("unsupported", "missing") if (value := getattr(report, name))},
        f"Imported {output.count(report.photos, 'photo')} ({report.new:,} new), "
        f"{output.count(report.regions, 'region')} and "
        f"{output.count(report.words, 'word')} into “{dataset}”; skipped {len(report.skipped):,}.",
    )


def _note_namesakes(files: list[str]) -> None:
    if files:
        output.note(
            f"{_first(files)}: not taken for a correction of the earlier file of that name, so the labels of both "
            "stand. A correction lies in a folder of the same name, keeps most of the labels, or comes without photos."
        )


def _first(names: list[str]) -> str:
    return names[0] + ", …" * (len(names) > 1)


def _tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{kind} × {count:,}" for kind, count in counts.items())
