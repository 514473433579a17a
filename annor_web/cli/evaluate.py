import os
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from annor_web.cli import options, output
from annor_web.cli.evaluate_outlines import outlines
from annor_web.cli.evaluate_regions import regions
from annor_web.cli.importing import import_collection
from annor_web.cli.tagging import prepare_method
from annotation.formats.records import Collection, PhotoRecord, Skipped

if TYPE_CHECKING:
    from annor_web.tagging.files import Tagged


@click.group()
@click.pass_context
def evaluate(context: click.Context) -> None:
    """Measure quality on labelled photos, in a scratch home. Your library is not touched."""
    os.environ["ANNOR_HOME"] = context.with_resource(TemporaryDirectory(prefix="annor-"))
    os.environ.pop("ANNOR_INDEX_URL", None)


evaluate.add_command(outlines)
evaluate.add_command(regions)


@evaluate.command()
@click.option("--train", required=True, type=options.EXISTING, help="Labelled photos to import.")
@click.option("--test", required=True, type=options.EXISTING, help="Labelled photos to tag.")
@options.method
@click.option("--top", metavar="N", type=click.IntRange(1), default=5, show_default=True, help="Tags a photo.")
@options.vocabulary
@options.labelled
@options.ignore_regions
@click.option(
    "--withhold", metavar="SHARE", type=click.FloatRange(0, 1), default=0, help="Drop this share of keywords."
)
@click.option("--partial", is_flag=True, help="Import the keywords as partial. --withhold implies it.")
@options.seed
@options.as_json
def tags(
    train: Path,
    test: Path,
    method: str,
    top: int,
    vocabulary: list[str] | None,
    labelled: int | None,
    ignore_regions: bool,
    withhold: float,
    partial: bool,
    seed: int,
    as_json: bool,
) -> None:
    """Import one set, tag another, and score the tags word by word."""
    from annotation.evaluation.tags import score_tags, thin
    from annotation.formats.registry import read_collection

    training, testing = read_collection(train).as_truth(), read_collection(test).as_truth()
    questions = [photo for photo in testing.photos if photo.keywords]
    words = vocabulary or training.words or testing.words
    if not set(words) & set(testing.words):
        raise click.ClickException(f"No photo in {test} has a keyword from the vocabulary. Is keywords.csv there?")
    chosen = Collection(thin(training.photos, labelled, withhold, seed, not ignore_regions), training.skipped)
    report = import_collection(chosen, "train", partial or withhold > 0, [method])
    prepare_method(method)
    skipped, answers = report.skipped + testing.skipped, []
    with output.progress("Tagging", 2 * len(questions)) as bar:
        # A method's few best need not be the head of its full list, so it is asked for both.
        best, every = (_tag(questions, method, count, words, bar.update) for count in (top, len(words)))
    for photo, few, many in zip(questions, best, every, strict=True):
        if isinstance(few, Skipped):
            skipped.append(few)
        elif not isinstance(many, Skipped):
            answers.append((photo, few.tags, many.tags))
    output.note_skipped(skipped)
    found = score_tags(answers, words)
    output.emit(
        as_json,
        {"method": method, "labelled": report.photos, "top": top, **asdict(found)},
        f"{method}, from {report.photos:,} labelled photos, {top} tags each for {found.photos:,} photos, "
        f"over {found.words:,} words:\n"
        f"precision {found.precision:.1f}  recall {found.recall:.1f}  F1 {found.f1:.1f}  N+ {found.n_plus}  "
        f"mean AP {found.mean_ap:.3f}  calibration error {found.calibration_error:.3f}",
    )
    sys.exit(bool(skipped))


@evaluate.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=options.EXISTING)
@click.option("--queries", metavar="N", type=click.IntRange(1), default=100, show_default=True, help="Photos to edit.")
@options.seed
@options.as_json
def copies(paths: list[Path], queries: int, seed: int, as_json: bool) -> None:
    """Hide 11 edits of each query among the other photos, and look for them, beside a k-means bag of words."""
    from annotation.evaluation.copies import evaluate_copies

    found = evaluate_copies(_photos(paths), seed, queries)
    lines = [f"{found.queries} queries in {found.photos:,} photos", f"{'':24}{'annor':>8}{'k-means':>9}"]
    for edit, recall in found.annor.recall_by_edit.items():
        lines.append(f"  {edit:22}{recall:8.2f}{found.kmeans.recall_by_edit[edit]:9.2f}")
    lines += [
        f"{'Recall in the top 11':24}{found.annor.recall:8.3f}{found.kmeans.recall:9.3f}",
        f"{'Milliseconds a query':24}{found.annor.milliseconds:8.0f}{found.kmeans.milliseconds:9.0f}",
        f"Copies reported for {found.false_rate:.1%} of {found.unedited_queries:,} photos that were given none",
    ]
    output.emit(as_json, asdict(found), "\n".join(lines))


@evaluate.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=options.EXISTING)
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), help="Draw the curves in this SVG or PNG.")
@options.seed
@options.as_json
def lsh(paths: list[Path], plot: Path | None, seed: int, as_json: bool) -> None:
    """Recall of true neighbours against the share of the index read, beside k-means."""
    from annotation.evaluation.lsh import evaluate_lsh

    found = evaluate_lsh(_photos(paths), seed, plot)
    lines = [f"Recall at each share of the index read, with {found.photos:,} photos indexed"]
    for curve in found.curves:
        points = (f"{recall:.2f} at {share:.2%}" for recall, share in zip(curve.recall, curve.share_read, strict=True))
        lines.append(f"{curve.descriptor}, {curve.method}: {', '.join(points)}")
    output.emit(as_json, asdict(found), "\n".join(lines))


def _tag(
    photos: list[PhotoRecord], method: str, top: int, words: list[str], tick: Callable[[], object]
) -> list["Tagged | Skipped"]:
    from annor_web.tagging.files import tag_files

    results = []
    for result in tag_files([photo.path for photo in photos], method, top, words):
        results.append(result)
        tick()
    return results


def _photos(paths: list[Path]) -> list[Path]:
    files, skipped = options.photo_files(paths)
    if skipped:
        raise click.ClickException(f"{skipped[0].file}: {skipped[0].reason}")
    return files
