"""Deleting photos and datasets: the records first, so that nothing can surface what is half gone."""

from django.db import transaction
from django.db.models import QuerySet

from annor_web.library.changes import announce_departure
from annor_web.library.files import delete_files
from annor_web.library.models import Dataset, Photo
from annor_web.tagging.parts import forget

BATCH = 500


def delete_photo(photo: Photo) -> None:
    _delete(photo.dataset_id, Photo.objects.filter(pk=photo.pk))


def delete_dataset(dataset: Dataset) -> None:
    while batch := list(dataset.photos.values_list("pk", flat=True)[:BATCH]):
        _delete(dataset.pk, Photo.objects.filter(pk__in=batch))
    dataset.delete()


def _delete(dataset_id: int, photos: QuerySet[Photo]) -> None:
    with transaction.atomic():
        keys = dict(photos.values_list("pk", "key"))
        announce_departure(dataset_id, keys)
        photos.delete()
    forget(keys)
    for key in keys.values():
        delete_files(key)
