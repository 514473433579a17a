"""The bin. What is in it keeps its files, labels and place in the index, and nothing shows it or learns from it."""

from collections import defaultdict
from collections.abc import Collection
from itertools import chain, count
from typing import IO

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annor_web.labelling import parking
from annor_web.library import changes, counts, files, merging
from annor_web.library.models import Dataset, Photo
from annor_web.tagging.parts import drop_jobs, request_missing


def deleted_photos() -> QuerySet[Photo]:
    """In the bin or being erased. The subquery makes SQLite read the bin's small index, whatever else is asked."""
    return Photo.with_bin.filter(pk__in=Photo.with_bin.filter(binned__isnull=False))


def binned_photos(datasets: QuerySet[Dataset]) -> QuerySet[Photo]:
    return deleted_photos().filter(dataset__in=datasets, erasing=False)


def binned_datasets() -> QuerySet[Dataset]:
    return Dataset.with_bin.filter(binned__isnull=False, erasing=False)


def by_dataset(photos: QuerySet[Photo]) -> dict[int, list[int]]:
    grouped = defaultdict(list)
    for dataset_id, pk in photos.values_list("dataset", "pk"):
        grouped[dataset_id].append(pk)
    return grouped


@transaction.atomic
def bin_photos(photos: Collection[int]) -> None:
    for dataset_id, ids in by_dataset(Photo.objects.filter(pk__in=photos)).items():
        changes.announce_departure(dataset_id, ids)
        Photo.objects.filter(pk__in=ids).update(binned=timezone.now())
        counts.adjust(dataset_id, ids, -1)
        drop_jobs(Photo.with_bin.filter(pk__in=ids))
    parking.follow(pk__in=photos)


@transaction.atomic
def restore_photos(photos: Collection[int]) -> None:
    """One whose bytes have since been moved into its dataset is merged with that photo."""
    for dataset_id, ids in by_dataset(binned_photos(Dataset.objects.all()).filter(pk__in=photos)).items():
        back = merging.merge_twins(ids, dataset_id)
        changes.announce_all(dataset_id, back, binned=None)
        counts.adjust(dataset_id, back, 1)
    parking.follow(pk__in=photos)
    request_missing(Photo.objects.filter(pk__in=photos))


def take_back(dataset: Dataset, sha256: str, file: IO[bytes]) -> bool:
    """Adding a file whose photo is in the bin restores that photo, with its tags. False if there is none."""
    twins = Photo.with_bin.filter(dataset=dataset, sha256=sha256, binned__isnull=False, erasing=False)
    if (photo := max(twins, key=lambda twin: twin.pk, default=None)) is None:
        return False
    if not photo.path and files.is_lost(photo.key):
        files.save(photo.key, files.ORIGINAL, file)
    restore_photos([photo.pk])
    return dataset.photos.filter(sha256=sha256).exists()  # The bin may have been emptied meanwhile.


@transaction.atomic
def bin_dataset(dataset: Dataset) -> None:
    Dataset.objects.filter(pk=dataset.pk).update(binned=timezone.now())
    parking.follow(dataset=dataset)
    drop_jobs(Photo.with_bin.filter(dataset=dataset))


def restore_dataset(dataset: Dataset) -> None:
    """If its name has been taken meanwhile, it is given a number."""
    with transaction.atomic():
        taken = {name.lower() for name in Dataset.objects.filter(owner=dataset.owner_id).values_list("name", flat=True)}
        names = chain([dataset.name], (f"{dataset.name[:92]} ({number})" for number in count(2)))
        name = next(name for name in names if name.lower() not in taken)
        if not binned_datasets().filter(pk=dataset.pk).update(binned=None, name=name):
            return
        changes.next_revision(dataset.pk)
        parking.follow(dataset=dataset)
    request_missing(dataset.photos.all())
