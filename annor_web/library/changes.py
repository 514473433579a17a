"""Each dataset's revisions, by which every process learns what has changed. Call the writers in a transaction."""

from collections.abc import Collection
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db.models import F, QuerySet

from annor_web.library.models import LIVE, Dataset, Departure, Photo


def next_revision(dataset_id: int) -> int:
    """Transactions take turns, so revisions become visible in order."""
    dataset = Dataset.with_bin.filter(pk=dataset_id)
    dataset.update(revision=F("revision") + 1)
    return dataset.values_list("revision", flat=True).get()


def announce(photo: Photo, **fields: Any) -> None:
    """Say that the photo's labels, regions, names, details or status have changed, and set these `fields`."""
    announce_each([photo.pk], **fields)


def announce_all(dataset_id: int, photos: Collection[int], **fields: Any) -> None:
    """The same for photos of one dataset, and for those that have just come into it."""
    Photo.with_bin.filter(pk__in=photos, dataset=dataset_id).update(revision=next_revision(dataset_id), **fields)


def announce_each(photos: Collection[int], **fields: Any) -> None:
    """The same wherever the photos are by now."""
    rows = Photo.with_bin.filter(pk__in=photos).order_by("dataset").values_list("dataset", "pk")
    for dataset_id, some in groupby(rows, itemgetter(0)):
        announce_all(dataset_id, [pk for _, pk in some], **fields)


def announce_departure(dataset_id: int, photos: Collection[int]) -> None:
    """Say that photos have left a dataset: for another, for the bin, or for good."""
    revision = next_revision(dataset_id)
    Departure.objects.bulk_create(Departure(dataset_id=dataset_id, photo=pk, revision=revision) for pk in photos)


def since(dataset: Dataset, revision: int) -> tuple[list[int], QuerySet[Photo]]:
    """The photos that left after `revision`, and those in the dataset that changed. Apply them in that order.

    A change that lands while these are read has a later revision than `dataset`, and is read again next time.
    """
    left = dataset.departures.filter(revision__gt=revision).values_list("photo", flat=True)
    # Even if the dataset goes to the bin meanwhile: restoring it announces no photo.
    changed = Photo.with_bin.filter(LIVE, dataset=dataset, revision__gt=revision)
    return list(left) if revision else [], changed
