"""Options that several commands share."""

from pathlib import Path

import click

EXISTING = click.Path(exists=True, path_type=Path)


def _known_method(_context: click.Context, _option: click.Parameter, method: str | None) -> str:
    from annotation.methods import DEFAULT_METHOD, METHODS

    return click.Choice(list(METHODS), case_sensitive=False).convert(method or DEFAULT_METHOD, _option, _context)


def _words_of(_context: click.Context, _option: click.Parameter, path: Path | None) -> list[str] | None:
    if path is None:
        return None
    from annotation.formats.vocabulary import read_vocabulary

    return read_vocabulary(path)


as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
method = click.option("--method", metavar="M", callback=_known_method, help="The method.  [default: auto]")
vocabulary = click.option(
    "--vocabulary",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    callback=_words_of,
    help="Choose only from the words in this file, one a line.",
)
