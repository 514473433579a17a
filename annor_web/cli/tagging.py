import sys
from pathlib import Path

import click

from annor_web.cli import options, output
from annor_web.startup import set_up
from annotation.formats.records import Skipped


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.method
@click.option("--top", metavar="N", type=click.IntRange(1), help="Give the N best tags, however unsure.")
@options.vocabulary
@options.as_json
def tag(paths: list[Path], method: str, top: int | None, vocabulary: list[str] | None, as_json: bool) -> None:
    """Tag photos, or folders of them, from the shared datasets' labels. No photo is stored."""
    files, skipped = _expand(paths)
    output.note_skipped(skipped)
    set_up()
    from annor_web.tagging.files import tag_files

    output.prepare_model()
    with output.progress("Tagging", len(files), disable=sys.stdout.isatty()) as bar:
        for result in tag_files(files, method, top, vocabulary):
            bar.update()
            if isinstance(result, Skipped):
                skipped.append(result)
                output.note_skipped([result])
                continue
            tags = [{"tag": each.tag, "score": each.score} for each in result.tags]
            text = ", ".join(f"{each.tag} {each.score:.0%}" for each in result.tags) or "no confident tags"
            output.emit(as_json, vars(result) | {"tags": tags}, f"{result.file}: {text}")
    sys.exit(bool(skipped))


def _expand(paths: list[Path]) -> tuple[list[Path], list[Skipped]]:
    from annotation.formats.folder import scan
    from indexing.photos.files import printable

    files, skipped = [], []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        found, _ = scan(path)
        output.note_passed_over(found.passed_over)
        files += [photo.path for photo in found.photos]
        skipped += found.skipped if found.photos else [Skipped(printable(path), "The folder has no photos.")]
    return files, skipped
