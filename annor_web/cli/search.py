from pathlib import Path

import click

from annor_web.cli import options, output
from annor_web.startup import set_up


@click.command()
@click.option("--copies", metavar="PHOTO", type=options.EXISTING, required=True, help="Find edited copies of this.")
@click.option("--top", metavar="N", type=click.IntRange(1, 500), default=20, show_default=True, help="At most N hits.")
@options.as_json
def search(copies: Path, top: int, as_json: bool) -> None:
    """Search the shared datasets."""
    set_up()
    from annor_web.library.access import own_and_shared
    from annor_web.tagging.copies import find_copies
    from annor_web.tagging.parts import FEATURES, incompleteness
    from indexing.photos.decode import decode, naming
    from indexing.photos.files import printable

    with naming(printable(copies)):
        image = decode(copies).image
    output.note(incompleteness(FEATURES, own_and_shared(None)))
    hits = find_copies(image, own_and_shared(None), top)
    for hit in hits:
        data = {"id": hit.photo.pk, "file": hit.photo.name, "score": hit.score}
        output.emit(as_json, data, f"{hit.score:.2f}  {hit.photo.name}  ({hit.photo.dataset.name}, id {hit.photo.pk})")
    if not hits:
        output.note("No copies found.")
