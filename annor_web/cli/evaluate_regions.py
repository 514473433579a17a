import sys
from dataclasses import asdict
from pathlib import Path

import click

from annor_web.cli import options, output
from annor_web.cli.importing import import_collection
from annor_web.cli.regions import prepare_regions
from annor_web.cli.tagging import prepare_method
from annotation.formats.records import Collection, Skipped


@click.command()
@click.option("--train", required=True, type=options.EXISTING, help="Labelled photos to import.")
@click.option("--test", required=True, type=options.EXISTING, help="Photos with regions, to tag and outline.")
@options.method
@click.option("--top", metavar="N", type=click.IntRange(1), help="Outline the N best tags.  [default: the confident]")
@options.vocabulary
@options.labelled
@options.ignore_regions
@click.option("--partial", is_flag=True, help="Import the labels as partial.")
@options.seed
@options.as_json
def regions(
    train: Path,
    test: Path,
    method: str,
    top: int | None,
    vocabulary: list[str] | None,
    labelled: int | None,
    ignore_regions: bool,
    partial: bool,
    seed: int,
    as_json: bool,
) -> None:
    """Import one set, outline the tags of another, and score the outlines against its regions."""
    from annotation.evaluation.regions import score_regions
    from annotation.evaluation.tags import thin
    from annotation.formats.frames import place_regions
    from annotation.formats.registry import read_collection
    from annotation.regions.answers import Answer
    from annotation.regions.geometry import from_geojson

    training, testing = read_collection(train), read_collection(test)
    if not (questions := [photo for photo in testing.photos if photo.regions]):
        raise click.ClickException(f"No photo in {test} has a region, so there is nothing to measure.")
    chosen = Collection(thin(training.photos, labelled, 0, seed, not ignore_regions), training.skipped)
    report = import_collection(chosen, "train", partial, [method])
    prepare_method(method)
    prepare_regions(method, outlines=True)
    from annor_web.tagging.files import tag_files

    words = vocabulary or training.words or testing.words
    skipped, answers = report.skipped + testing.skipped, []
    results = tag_files([photo.path for photo in questions], method, top, words, regions=True)
    with output.progress("Outlining", len(questions)) as bar:
        for photo, result in zip(questions, results, strict=True):
            bar.update()
            if isinstance(result, Skipped):
                skipped.append(result)
                continue
            outlines, misfits = place_regions(photo, result.width, result.height)
            skipped += misfits
            truth = Answer([each for each in outlines if not vocabulary or each.word in vocabulary]).areas
            answers.append((truth, {each.tag: from_geojson(each.geometry) for each in result.tags if each.geometry}))
    output.note_skipped(skipped)
    found = score_regions(answers)
    output.emit(
        as_json,
        {"method": method, "labelled": report.photos, "regions": report.regions, **asdict(found)},
        f"{method}, from {output.count(report.photos, 'photo')} with {output.count(report.regions, 'region')}, "
        f"on {output.count(found.photos, 'photo')}, over {output.count(found.words, 'word')}:\n"
        f"mean IoU {found.mean_iou:.3f} over labelled pixels, {found.mean_iou_all_pixels:.3f} over all  "
        f"pixel accuracy {found.pixel_accuracy:.3f}",
    )
    sys.exit(bool(skipped))
