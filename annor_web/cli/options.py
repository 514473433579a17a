"""Options that several commands share."""

from pathlib import Path

import click

from annor_web.cli import output
from annotation.formats.records import Skipped

EXISTING = click.Path(exists=True, path_type=Path)


def _known_method(_context: click.Context, _option: click.Parameter, method: str | None) -> str:
    from annotation.methods import DEFAULT_METHOD, METHODS

    return click.Choice(list(METHODS), case_sensitive=False).convert(method or DEFAULT_METHOD, _option, _context)


def _known_methods(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    from annotation.methods import METHODS

    names = ",".join(given).replace(",", " ").split() or [""]
    every = (each for name in names for each in (METHODS if name == "all" else [name]))
    return list(dict.fromkeys(_known_method(context, option, name) for name in every))


def _words_of(_context: click.Context, _option: click.Parameter, path: Path | None) -> list[str] | None:
    if path is None:
        return None
    from annotation.formats.vocabulary import read_vocabulary

    return read_vocabulary(path)


as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
method = click.option("--method", metavar="M", callback=_known_method, help="The method.  [default: auto]")
methods = click.option(
    "--method",
    "methods",
    metavar="M",
    multiple=True,
    callback=_known_methods,
    help="A method, several with commas between them, or all.  [default: auto]",
)
vocabulary = click.option(
    "--vocabulary",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    callback=_words_of,
    help="Choose only from the words in this file, one a line.",
)
labelled = click.option(
    "--labelled", metavar="N", type=click.IntRange(0), help="Import only N photos, chosen at random."
)
ignore_regions = click.option("--ignore-regions", is_flag=True, help="Import the keywords alone.")
seed = click.option(
    "--seed", metavar="N", type=click.IntRange(0), default=0, show_default=True, help="For random choices."
)


def photo_files(paths: list[Path]) -> tuple[list[Path], list[Skipped]]:
    """The files named, and the photos in the folders named."""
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
