import sys
from dataclasses import asdict
from pathlib import Path

import click

from annor_web.cli import options, output


@click.command()
@click.argument("path", type=options.EXISTING)
@click.option(
    "--min-side",
    metavar="N",
    type=click.IntRange(1),
    default=32,
    show_default=True,
    help="Only objects of over N × N pixels.",
)
@click.option("--half", type=click.Choice(["odd", "even"]), help="Only every second photo, counted in order of name.")
@click.option("--zoomed", is_flag=True, help="Zoom in on each object first, to three times its size.")
@options.as_json
def outlines(path: Path, min_side: int, half: str | None, zoomed: bool, as_json: bool) -> None:
    """Outline each known object by one to three clicks and by its box, and score the polygons."""
    from annor_web.threads import in_threads
    from annotation.evaluation.outlines import objects_of, summarise, try_photo
    from annotation.formats.registry import read_collection
    from indexing.networks.sam import shared_sam

    collection, area = read_collection(path), min_side**2
    photos = sorted(collection.photos, key=lambda photo: photo.name)
    photos = [photo for photo in (photos[half == "even" :: 2] if half else photos) if objects_of(photo, area)]
    output.note_skipped(collection.skipped)
    if not photos:
        raise click.ClickException(f"No photo in {path} has an outlined object of over {min_side} × {min_side} pixels.")
    output.prepare_model(shared_sam())
    trials = []
    with output.progress("Outlining", len(photos)) as bar:
        for some in in_threads(lambda photo: try_photo(photo, area, zoomed), photos, writes=False):
            trials += some
            bar.update()
    found = summarise(trials)
    output.emit(
        as_json,
        {"photos": len(photos), **asdict(found)},
        f"Mean IoU of {output.count(found.objects, 'object')} in {output.count(len(photos), 'photo')}:\n"
        f"after one, two and three clicks {', '.join(f'{each:.3f}' for each in found.iou_by_clicks)}  "
        f"from a box {found.iou_from_box:.3f}  median vertices {found.vertices:.0f}",
    )
    sys.exit(bool(collection.skipped))
