from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annor_web.cli import options, output
from annor_web.startup import set_up

if TYPE_CHECKING:
    from PIL import Image

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


# So that an exclusion such as -people is not taken for an option.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option("--like", metavar="PHOTO", type=FILE, help="Find photos like this one.")
@click.option("--copies", metavar="PHOTO", type=FILE, help="Find edited copies of this one.")
@click.option("--top", metavar="N", type=click.IntRange(1), default=20, show_default=True, help="At most N hits.")
@click.option("--dataset", metavar="NAME", help="Search this dataset alone.")
@click.option("--origin", metavar="WHO", help="people, import, crowd, correction or suggestion.")
@click.option("--after", metavar="YYYY-MM-DD", help="Taken on this day or later.")
@click.option("--before", metavar="YYYY-MM-DD", help="Taken on this day or earlier.")
@click.option("--regions/--no-regions", default=None, help="Only photos that have regions, or that have none.")
@click.option("--closest", is_flag=True, help="Go on past the cut-off, to unlikely hits.")
@options.as_json
def search(
    words: tuple[str, ...], like: Path | None, copies: Path | None, top: int, as_json: bool, **filters: Any
) -> None:
    """Search the shared datasets by words, "a tag", -word, OR, a description or a photo."""
    if unknown := next((word for word in words if word.startswith("--")), None):
        raise click.NoSuchOption(unknown)
    address = {name: value for name, value in filters.items() if value is not None}
    query = " ".join(words).strip()
    if copies and (query or like or address != {"closest": False}):
        raise click.UsageError("--copies takes no query and no filter.")
    if not (copies or query or like or address != {"closest": False}):
        raise click.UsageError("Give something to search for: words, --like PHOTO, --copies PHOTO or a filter.")
    set_up()
    if copies:
        _find_copies(_image(copies), top, as_json)
    else:
        _find(address | {"q": query}, _image(like) if like else None, top, as_json)


def _find(given: dict[str, Any], like: "Image.Image | None", top: int, as_json: bool) -> None:
    from annor_web.search import finding
    from indexing.networks.weights import WeightsError

    finding.read_address(given)  # A mistake is reported before any download.
    try:
        output.prepare_model()
    except WeightsError as error:  # People's tags can still be searched.
        output.note(str(error))
    address = finding.read_address(given | ({"like": finding.token_of(like)} if like else {}))
    page = finding.search(None, address, top, patient=True)
    output.note(page.notice)
    for hit in page.results:
        why = ", ".join(f"{each.text or 'photo'}: {each.by}" + f" ({each.note})" * bool(each.note) for each in hit.why)
        found = {"id": hit.photo.pk, "file": hit.photo.name, "score": hit.score, "why": list(map(asdict, hit.why))}
        _print(as_json, found, hit.photo.dataset, why)
    if not page.results:
        output.note("Nothing found." if address["closest"] else "Nothing found. --closest gives the least unlikely.")


def _find_copies(image: "Image.Image", top: int, as_json: bool) -> None:
    from annor_web.library.access import own_and_shared
    from annor_web.tagging.copies import find_copies
    from annor_web.tagging.parts import FEATURES, incompleteness

    output.note(incompleteness(FEATURES, own_and_shared(None)))
    hits = find_copies(image, own_and_shared(None), top)
    for hit in hits:
        _print(as_json, {"id": hit.photo.pk, "file": hit.photo.name, "score": hit.score}, hit.photo.dataset.name)
    if not hits:
        output.note("No copies found.")


def _image(path: Path) -> "Image.Image":
    from indexing.photos.decode import decode, naming
    from indexing.photos.files import printable

    with naming(printable(path)):
        return decode(path).image


def _print(as_json: bool, hit: dict[str, Any], dataset: str, why: str = "") -> None:
    output.emit(as_json, hit, f"{hit['score']:.2f}  {hit['file']}  ({dataset}, id {hit['id']})  {why}".rstrip())
