import sys
from dataclasses import asdict
from pathlib import Path

import click

from annor_web.cli import options, output
from annor_web.cli.importing import import_collection
from annotation.formats.records import Collection, PhotoRecord


@click.command()
@click.option("--train", required=True, type=options.EXISTING, help="Labelled photos to import.")
@click.option("--test", required=True, type=options.EXISTING, help="Labelled photos to search, without their labels.")
@options.vocabulary
@click.option("--absent", type=options.EXISTING, help="Things that no test photo shows, one a line.")
@options.labelled
@options.seed
@options.as_json
def search(
    train: Path,
    test: Path,
    vocabulary: list[str] | None,
    absent: Path | None,
    labelled: int | None,
    seed: int,
    as_json: bool,
) -> None:
    """Import one set, and search another by each word."""
    from annotation.evaluation.search import score_search
    from annotation.evaluation.tags import read_sets, thin
    from annotation.formats.vocabulary import read_vocabulary

    training, testing, words = read_sets(train, test, vocabulary)
    missing = read_vocabulary(absent) if absent else []
    # A file's name or caption might give its keywords away.
    hidden = {f"{number}": photo for number, photo in enumerate(testing.photos) if photo.keywords}
    taught = import_collection(
        Collection(thin(training.photos, labelled, 0, seed)), "train", False, ["auto"], embed_only=True
    )
    searched = import_collection(
        Collection([PhotoRecord(p.path, n) for n, p in hidden.items()]), "test", True, ["auto"], embed_only=True
    )
    output.note_skipped(skipped := training.skipped + testing.skipped + taught.skipped + searched.skipped)

    from annor_web.library.models import Photo
    from annor_web.search import finding

    names = dict(Photo.objects.filter(dataset__name="test").values_list("pk", "name"))
    with output.progress("Searching", None, unit=" searches") as bar:

        def ask(query: str, closest: bool) -> list[int]:
            bar.update()
            address = finding.read_address({"q": query, "dataset": "test", "closest": closest})
            return [hit.photo.pk for hit in finding.search(None, address, len(names), patient=True).results]

        found = score_search(ask, {pk: hidden[name].keywords for pk, name in names.items()}, words, missing)
    lines = [
        f"{found.photos:,} photos searched by {found.words:,} words, from {taught.photos:,} labelled photos:",
        f"precision in the first 10 {found.precision_at_10:.3f} (at most {found.best_precision_at_10:.3f})  "
        f"mean AP {found.mean_ap:.3f}",
        f"Above the cut-off: {found.hits_a_word:.1f} hits a word, mean AP {found.mean_ap_shown:.3f}; "
        f"{found.words_answered:.1%} of the words find something",
    ]
    if found.absent_unanswered is not None:
        others = f" (not {', '.join(found.absent_answered)})" if found.absent_answered else ""
        lines.append(f"{found.absent_unanswered:.1%} of the absent things find nothing{others}")
    output.emit(as_json, {"labelled": taught.photos, **asdict(found)}, "\n".join(lines))
    sys.exit(bool(skipped))
