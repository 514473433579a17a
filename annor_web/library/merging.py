"""A dataset has one photo for the same bytes, so one that arrives second is merged into the first."""

import uuid
from collections.abc import Collection

from django.utils import timezone

from annor_web.jobs import queue
from annor_web.labelling import parking
from annor_web.labelling.models import Region, Task
from annor_web.library import changes, files
from annor_web.library.details import FIELDS
from annor_web.library.models import Label, Photo


def merge_twins(photos: Collection[int], dataset_id: int) -> list[int]:
    """Merge those whose bytes the dataset has, and return the others. Call it in a transaction."""
    arriving = dict(Photo.with_bin.filter(pk__in=photos).order_by("pk").values_list("pk", "sha256"))
    there = Photo.objects.filter(dataset=dataset_id, sha256__in=arriving.values())
    first = dict(there.values_list("sha256", "pk"))
    for pk, sha256 in arriving.items():
        if first.setdefault(sha256, pk) != pk:
            _merge(Photo.with_bin.get(pk=pk), Photo.with_bin.get(pk=first[sha256]))
    return [pk for pk, sha256 in arriving.items() if first[sha256] == pk]


def _merge(photo: Photo, twin: Photo) -> None:
    """The twin takes its labels, regions, names and tasks, and the safer original. What is left is erased."""
    for model in (Label, Region):
        model.objects.filter(photo=photo).update(photo=twin)
    for field in ("photo", "parked"):
        tasks = Task.objects.filter(**{field: photo}).exclude(campaign__tasks__photo=twin)
        tasks.exclude(campaign__tasks__parked=twin).update(**{field: twin})
    names = [name for name in dict.fromkeys([*twin.other_names, photo.name, *photo.other_names]) if name != twin.name]
    details = {name: getattr(twin, name) or getattr(photo, name) for name in FIELDS}
    changes.announce(twin, other_names=names, **details)
    if _safety(photo) > _safety(twin):
        _swap_files(photo, twin)
    Photo.with_bin.filter(pk=photo.pk).update(binned=timezone.now(), erasing=True)
    parking.follow(pk__in=[photo.pk, twin.pk])
    queue.enqueue("erase", priority=queue.BULK)


def _safety(photo: Photo) -> int:
    """An original in the storage is safer than one in somebody's folder, which is safer than a lost one."""
    return files.has_original(photo) * (1 if photo.path else 2)


def _swap_files(photo: Photo, twin: Photo) -> None:
    rows = Photo.with_bin
    rows.filter(pk=photo.pk).update(key=uuid.uuid4().hex)  # No two rows may hold one key, even for a moment.
    for row, other in ((twin, photo), (photo, twin)):
        rows.filter(pk=row.pk).update(key=other.key, path=other.path, modified=other.modified)
