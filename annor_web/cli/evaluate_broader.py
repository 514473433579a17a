import sys
from pathlib import Path
from statistics import mean

import click

from annor_web.cli import options, output
from annor_web.cli.importing import import_collection
from annor_web.cli.tagging import prepare_method
from annotation.formats.records import Collection, Skipped


@click.command()
@click.option("--train", required=True, type=options.EXISTING, help="Labelled photos to import.")
@click.option("--test", required=True, type=options.EXISTING, help="Labelled photos to tag.")
@click.option(
    "--words",
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV file with rows such as mammal,tiger;horse.",
)
@options.method
@options.labelled
@options.seed
@options.as_json
def broader(train: Path, test: Path, words: Path, method: str, labelled: int | None, seed: int, as_json: bool) -> None:
    """Rank the test photos by broader words, which the labelled photos do not carry."""
    from annotation.evaluation.broader import read_broader, score_broader
    from annotation.evaluation.tags import thin
    from annotation.formats.registry import read_collection

    kinds, training, testing = read_broader(words), read_collection(train).as_truth(), read_collection(test).as_truth()
    questions = [photo for photo in testing.photos if photo.keywords]
    if carried := sorted(kinds.keys() & set(training.words)):
        output.note(f"Labelled photos carry these, so they need no reasoning: {', '.join(carried)}.")
    chosen = Collection(thin(training.photos, labelled, 0, seed), training.skipped)
    report = import_collection(chosen, "train", False, [method])
    prepare_method(method)
    from annor_web.tagging.files import tag_files

    skipped, keywords, scores = report.skipped + testing.skipped, [], []
    with output.progress("Tagging", len(questions)) as bar:
        results = tag_files([photo.path for photo in questions], method, len(kinds), list(kinds))
        for photo, result in zip(questions, results, strict=True):
            bar.update()
            if isinstance(result, Skipped):
                skipped.append(result)
            else:
                keywords.append(photo.keywords)
                scores.append({each.tag: each.score for each in result.tags})
    output.note_skipped(skipped)
    found = score_broader(kinds, keywords, scores)
    mean_ap = round(mean(found.values()), 4)
    lines = [f"{method}, from {report.photos:,} labelled photos, on {len(scores):,}: mean AP {mean_ap:.3f}"]
    lines += [f"{ap:7.3f}  {word}" for word, ap in found.items()]
    measured = {"method": method, "labelled": report.photos, "photos": len(scores), "mean_ap": mean_ap, "ap": found}
    output.emit(as_json, measured, "\n".join(lines))
    sys.exit(bool(skipped))
