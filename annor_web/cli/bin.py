from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

import click

from annor_web.cli import options, output
from annor_web.cli.jobs import result_of
from annor_web.startup import set_up

if TYPE_CHECKING:
    from annor_web.admin.bins import Bin

ID = click.IntRange(1, 2**63 - 1)
PHOTOS = click.argument("photos", metavar="[PHOTO_ID]...", nargs=-1, type=ID)
DATASETS = click.option("--dataset", "datasets", metavar="ID", multiple=True, type=ID, help="May be repeated.")
ALL = click.option("--all", "everything", is_flag=True, help="Everything in it.")


@click.group("bin")
def bin_() -> None:
    """Delete, restore and erase the shared datasets' photos."""


@bin_.command("list")
@options.as_json
def list_bin(as_json: bool) -> None:
    """The datasets in the bin, then the photos."""
    set_up()
    from annor_web.admin.bins import shared_bin

    for kind, rows in (("dataset", shared_bin().datasets), ("photo", shared_bin().photos)):
        for pk, name, binned in rows.order_by("pk").values_list("pk", "name", "binned"):
            found = {"kind": kind, "id": pk, "name": name, "binned": binned and binned.isoformat()}
            output.emit(as_json, found, f"{kind}\t{pk}\t{name}\t{binned:%Y-%m-%d}")


@bin_.command()
@click.argument("photos", metavar="PHOTO_ID...", nargs=-1, type=ID, required=True)
def add(photos: tuple[int, ...]) -> None:
    """Put photos in the bin. `annor search --json` gives their ids."""
    set_up()
    from annor_web.jobs.progress import restfully
    from annor_web.library.models import Photo
    from annor_web.library.removal import bin_photos

    shared = Photo.objects.filter(dataset__owner=None, pk__in=photos)
    _require(photos, shared.values_list("pk", flat=True), "No shared photo")
    for batch in restfully(photos):
        bin_photos(batch)


@bin_.command()
@PHOTOS
@DATASETS
@ALL
def restore(photos: tuple[int, ...], datasets: tuple[int, ...], everything: bool) -> None:
    """Take photos and datasets out of the bin."""
    back = _chosen(photos, datasets, everything).restore()
    output.note(f"Restored {_counted(len(back['photos']), len(back['datasets']))}.")


@bin_.command()
@PHOTOS
@DATASETS
@ALL
@click.option("--yes", is_flag=True, help="Do not ask first.")
def erase(photos: tuple[int, ...], datasets: tuple[int, ...], everything: bool, yes: bool) -> None:
    """Remove what is in the bin for good, with its files, tags and regions."""
    chosen = _chosen(photos, datasets, everything)
    from annor_web.jobs.models import UNFINISHED, Job
    from annor_web.library import erasure

    what = _counted(chosen.photos.count(), chosen.datasets.count())
    if not yes:
        click.confirm(f"Erase {what}? This cannot be undone.", abort=True, err=True)
    erasure.erase(chosen.photos, chosen.datasets)
    while job := Job.objects.filter(kind="erase", state__in=UNFINISHED).first():
        result_of(job, "Erasing")
    output.note(f"Erased {what}.")


def _chosen(photos: tuple[int, ...], datasets: tuple[int, ...], everything: bool) -> "Bin":
    if everything == bool(photos or datasets):
        raise click.UsageError("Give either ids or --all.")
    set_up()
    from annor_web.admin.bins import shared_bin

    if everything:
        return shared_bin()
    chosen = shared_bin().only(photos, datasets)
    _require(photos, chosen.photos.values_list("pk", flat=True), "No photo in the bin")
    _require(datasets, chosen.datasets.values_list("pk", flat=True), "No dataset in the bin")
    return chosen


def _require(wanted: Collection[int], found: Iterable[int], none: str) -> None:
    if lacking := set(wanted).difference(found):
        raise click.ClickException(f"{none} has the id {min(lacking)}, so nothing was changed.")


def _counted(photos: int, datasets: int) -> str:
    parts = [output.count(count, noun) for count, noun in ((photos, "photo"), (datasets, "whole dataset")) if count]
    return " and ".join(parts) or "nothing"
