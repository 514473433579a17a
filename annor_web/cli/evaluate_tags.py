import statistics
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annor_web.cli import options, output
from annor_web.cli.importing import import_collection
from annor_web.cli.tagging import prepare_method
from annotation.formats.records import Collection, PhotoRecord, Skipped
from indexing.errors import AnnorError

if TYPE_CHECKING:
    from annotation.evaluation.tags import Answered

# Each column's key, heading and decimals. Those that end in -c and -s are DISA's, by concept and by sample.
COLUMNS = [
    *(("precision", "P", 1), ("recall", "R", 1), ("f1", "F1", 1), ("n_plus", "N+", 0), ("mean_ap", "Mean AP", 3)),
    *(("concept_f", "MF-c", 1), ("sample_precision", "MP-s", 1), ("sample_recall", "MR-s", 1)),
    *(("sample_f", "MF-s", 1), ("sample_map", "MAP-s", 1), ("calibration_error", "Calibration error", 3)),
    ("milliseconds", "ms", 0),
]
PLOTTED = {"f1": "F1 by word", "sample_map": "MAP by photo", "milliseconds": "Milliseconds a photo"}


@click.command()
@click.option("--train", required=True, type=options.EXISTING, help="Labelled photos to import.")
@click.option("--test", required=True, type=options.EXISTING, help="Labelled photos to tag.")
@options.methods
@click.option("--top", metavar="N", type=click.IntRange(1), default=5, show_default=True, help="Tags a photo.")
@options.vocabulary
@options.labelled
@options.ignore_regions
@click.option(
    "--withhold", metavar="SHARE", type=click.FloatRange(0, 1), default=0, help="Drop this share of keywords."
)
@click.option("--partial", is_flag=True, help="Import the keywords as partial. --withhold implies it.")
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), help="Draw the methods in this SVG or PNG.")
@options.seed
@options.as_json
def tags(
    train: Path,
    test: Path,
    methods: list[str],
    top: int,
    vocabulary: list[str] | None,
    labelled: int | None,
    ignore_regions: bool,
    withhold: float,
    partial: bool,
    plot: Path | None,
    seed: int,
    as_json: bool,
) -> None:
    """Import one set, tag another with each method, and score the tags by word and by photo."""
    from annotation.evaluation.plot import check_plot_path, save_bars
    from annotation.evaluation.tags import read_sets, score_tags, thin

    if plot:
        check_plot_path(plot)
    training, testing, words = read_sets(train, test, vocabulary)
    questions = [photo for photo in testing.photos if photo.keywords]
    chosen = Collection(thin(training.photos, labelled, withhold, seed, not ignore_regions), training.skipped)
    report = import_collection(chosen, "train", partial or withhold > 0, methods)
    skipped, rows = report.skipped + testing.skipped, []
    for method in methods:
        try:
            answers, milliseconds, unread = _ask(method, questions, top, words)
            skipped += [each for each in unread if each not in skipped]
            found = asdict(score_tags(answers, words))
        except AnnorError as error:  # The other methods may still manage.
            skipped.append(Skipped(method, str(error)))
            continue
        rows.append({"method": method, "labelled": report.photos, "top": top, **found, "milliseconds": milliseconds})
        if as_json:
            output.emit(as_json, rows[-1], "")
    output.note_skipped(skipped)
    if rows and not as_json:
        heading = "From {labelled:,} labelled photos, {top} tags each for {photos:,} photos, over {words:,} words:"
        click.echo(f"{heading.format(**rows[0])}\n\n{table(rows)}")
    if rows and plot:
        save_bars(plot, {title: {row["method"]: row[key] for row in rows} for key, title in PLOTTED.items()})
    sys.exit(bool(skipped))


def table(rows: Sequence[dict[str, Any]]) -> str:
    """As Markdown, lined up for a terminal too."""
    lines = [["Method", *(heading for _, heading, _ in COLUMNS)]]
    lines += [[row["method"], *(f"{row[key]:.{places}f}" for key, _, places in COLUMNS)] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _ask(
    method: str, photos: Sequence[PhotoRecord], top: int, words: Sequence[str]
) -> tuple[list["Answered"], float, list[Skipped]]:
    """Also gives the median processor time from a file to its `top` tags, and the files that could not be read."""
    from annor_web.tagging.knowledge import current_labels
    from annor_web.tagging.wording import suggest
    from annor_web.threads import in_threads
    from indexing.photos.decode import BadPhotoError, decode
    from indexing.photos.files import printable
    from indexing.photos.remembering import remembering

    answers, times, unread = list["Answered"](), list[float](), list[Skipped]()

    def ask(photo: PhotoRecord) -> None:
        began = time.thread_time()
        try:
            image = decode(photo.path).image
        except BadPhotoError as error:
            return unread.append(Skipped(printable(photo.path), str(error)))
        # A method's few best need not be the head of its full list, so it is asked for both.
        with remembering(image):
            best = suggest(image, labels, method, top, words)
            times.append(time.thread_time() - began)
            return answers.append((photo, best, suggest(image, labels, method, len(words), words)))

    prepare_method(method)
    with current_labels(None) as labels, output.progress(f"Tagging by {method}", len(photos)) as bar:
        for _ in in_threads(ask, photos, writes=False):
            bar.update()
    return answers, round(1000 * statistics.median(times or [0]), 1), unread
