import os
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from annor_web.cli import options, output
from annor_web.cli.evaluate_broader import broader
from annor_web.cli.evaluate_outlines import outlines
from annor_web.cli.evaluate_regions import regions
from annor_web.cli.evaluate_search import search
from annor_web.cli.evaluate_tags import tags
from annor_web.home import leave_servers


@click.group()
@click.pass_context
def evaluate(context: click.Context) -> None:
    """Measure quality on labelled photos, in a scratch home. Your library is not touched."""
    os.environ["ANNOR_HOME"] = context.with_resource(TemporaryDirectory(prefix="annor-"))
    leave_servers()


for command in (broader, outlines, regions, search, tags):
    evaluate.add_command(command)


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


def _photos(paths: list[Path]) -> list[Path]:
    files, skipped = options.photo_files(paths)
    if skipped:
        raise click.ClickException(f"{skipped[0].file}: {skipped[0].reason}")
    return files
