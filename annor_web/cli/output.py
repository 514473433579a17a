"""Results go to stdout; progress and complaints go to stderr."""

import json
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

from annotation.formats.records import Skipped

if TYPE_CHECKING:
    from indexing.networks.pretrained import Pretrained


def emit(as_json: bool, data: dict[str, Any], text: str) -> None:
    click.echo(json.dumps(data) if as_json else _harmless(text))


def note(text: str) -> None:
    from tqdm import tqdm

    if text:
        tqdm.write(_harmless(text), file=sys.stderr)


def note_skipped(skipped: Iterable[Skipped]) -> None:
    for each in skipped:
        note(f"Skipped {each.file}: {each.reason}")


def note_passed_over(names: list[str]) -> None:
    if names:
        more = f" and {len(names) - 10:,} more" if len(names) > 10 else ""
        note(f"Passed over, not being photos: {', '.join(names[:10])}{more}")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def progress(what: str, total: int | None, **options: Any) -> Any:
    """A bar that appears only if the work takes a while. In a log, it is redrawn seldom."""
    from tqdm import tqdm

    options = {"unit": " photos", "mininterval": 0.2 if sys.stderr.isatty() else 15} | options
    return tqdm(desc=what, total=total, delay=1, leave=False, **options)


def follow(bar: Any) -> Callable[[int, int], None]:
    """For work that reports how much is done, and of how much."""

    def show(done: int, total: int) -> None:
        bar.total = total
        bar.update(done - bar.n)

    return show


def prepare_model(network: "Pretrained | None" = None) -> None:
    """On first use, download and tune a network, by default the tagger's, and say so."""
    from indexing.networks.siglip import shared_siglip

    network = network or shared_siglip()
    if network.is_compiled():
        return
    with progress("Downloading the model", None, unit="B", unit_scale=True) as bar:
        network.download(follow(bar))
    note("Tuning the model to this machine. This happens once.")
    network.compile()


def _harmless(text: str) -> str:
    """A file's name must not be able to steer the terminal."""
    return "".join(c if c.isprintable() or c in "\n\t" else "\ufffd" for c in text)
