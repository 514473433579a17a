"""Storing imported photos: as copies, or as records of where they lie."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import IO, Any

from django.db import transaction

from annor_web.jobs import queue
from annor_web.library import files, intake
from annor_web.library.details import details_of, set_details
from annor_web.library.models import Dataset, Photo
from annor_web.tagging.parts import PARTS
from annotation.formats.embedded import read_embedded
from annotation.formats.records import PhotoRecord, Skipped
from indexing.photos.decode import BadPhotoError, decode, open_photo

_PIECE = 2**15


class Storer:
    """With `in_place` it makes no copies. It only ever reads the files that it is given."""

    def __init__(self, dataset: Dataset, records: Sequence[PhotoRecord], in_place: bool) -> None:
        self._dataset, self._in_place = dataset, in_place
        self._lying = dataset.photos.exclude(path="")
        self._at = dict(self._lying.order_by("pk").values_list("path", "pk")) if in_place else {}
        # Read at once, since an import that is repeated or resumed would ask for each in turn.
        indexed = dataset.photos.filter(**{name: value for part in PARTS for name, value in part.done.items()})
        names = {record.name for record in records}
        self._finished = {photo.name: photo for photo in indexed.iterator() if photo.name in names}

    def take(self, record: PhotoRecord) -> intake.Intake:
        with open_photo(record.path) as file:
            where = files.lying_at(record.path, file) if self._in_place else {}
            if (photo := self._finished.get(record.name)) and _is_as_before(photo, file, where):
                return intake.Intake(photo, None, {})
            if where and where["path"] in self._at:
                self._follow_rewrite(self._at[where["path"]], file, where)
            taken = intake.take_in(self._dataset, record.name, file, _queue, **where)
            if taken.duplicate:
                _mend(taken.photo, file, where)
        return taken

    def troubles(self, but: set[int]) -> list[Skipped]:
        """The photos, other than these, whose files were left in place and are missing or have changed."""
        lying = self._lying.order_by("name") if self._in_place else self._lying.none()
        others = (photo for photo in lying.iterator() if photo.pk not in but)
        return [Skipped(photo.name, cause) for photo in others if (cause := files.trouble(photo))]

    def _follow_rewrite(self, pk: int, file: IO[bytes], where: dict[str, Any]) -> None:
        """A photo manager that writes keywords into a file changes its bytes. It is still the same photo."""
        photo, checksum = Photo.with_bin.get(pk=pk), files.checksum(file)
        if self._dataset.photos.filter(sha256=checksum).exists() or files.is_lost(photo.key, "thumbnail"):
            return
        with files.decoding:
            now = decode(file)
        with files.open_file(photo, "thumbnail") as stored:
            alike = stored.read() == files.render("thumbnail", now.image).getvalue()
        if alike and (now.width, now.height) == (photo.width, photo.height):
            details = read_embedded(file)[1].over(details_of(photo))
            with transaction.atomic():
                _update(photo, sha256=checksum, size=file.seek(0, io.SEEK_END), **where)
                set_details(photo, details)


def without_repeats(records: Iterable[PhotoRecord]) -> Iterator[PhotoRecord | None]:
    """None for each file that may have the bytes of an earlier one, going by its size and a piece of its middle."""
    seen: set[int] = set()
    for record in records:
        before = len(seen)
        with suppress(BadPhotoError, OSError), open_photo(record.path) as file:
            file.seek((size := file.seek(0, io.SEEK_END)) // 2)
            seen.add(hash((size, file.read(_PIECE))))
        yield record if len(seen) > before else None


def _queue(photo: Photo) -> intake.Jobs:
    return intake.request_tags(photo, queue.BULK, wake_workers=False)


def _is_as_before(photo: Photo, file: IO[bytes], where: dict[str, Any]) -> bool:
    if where:
        return photo.path == where["path"] and not files.trouble(photo)
    if photo.path or photo.size != file.seek(0, io.SEEK_END):
        return False
    return photo.sha256 == files.checksum(file) and not files.is_lost(photo.key)


def _mend(photo: Photo, file: IO[bytes], where: dict[str, Any]) -> None:
    """Make this file the original of a photo whose own has moved or is lost, or is now to be a copy."""
    if where and photo.path:
        if files.trouble(photo):
            _update(photo, **where)
    elif photo.path or files.is_lost(photo.key):
        files.keep_original(photo, file)


def _update(photo: Photo, **fields: Any) -> None:
    Photo.with_bin.filter(pk=photo.pk).update(**fields)
