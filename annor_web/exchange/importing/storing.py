"""Storing one imported photo: as a copy, or as a record of where it lies."""

import io
from typing import IO, Any

from annor_web.jobs import queue
from annor_web.library import files, intake
from annor_web.library.models import Dataset, Photo
from annotation.formats.records import PhotoRecord, Skipped
from indexing.photos.decode import decode, open_photo


def queue_tags(photo: Photo) -> intake.Jobs:
    return intake.request_tags(photo, queue.BULK, wake_workers=False)


def copy_in(dataset: Dataset, record: PhotoRecord) -> intake.Intake:
    with open_photo(record.path) as file:
        taken = intake.take_in(dataset, record.name, file, queue_tags)
        if taken.photo.path:  # It was left in place before. Its owner now believes that there is a copy.
            files.save(taken.photo.key, files.ORIGINAL, file)
            _update(taken.photo, path="", modified=None)
        elif taken.duplicate and files.is_lost(taken.photo.key):
            files.save(taken.photo.key, files.ORIGINAL, file)
    return taken


class InPlace:
    """Indexes a dataset's photos where they lie. It only ever reads them."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._lying = dataset.photos.exclude(path="")
        self._at = dict(self._lying.order_by("pk").values_list("path", "pk"))

    def take(self, record: PhotoRecord) -> intake.Intake:
        with open_photo(record.path) as file:
            where = files.lying_at(record.path, file)
            earlier = self._lying.filter(pk=self._at[where["path"]]).first() if where["path"] in self._at else None
            if earlier and not files.trouble(earlier) and record.name in (earlier.name, *earlier.other_names):
                return intake.Intake(earlier, None, queue_tags(earlier))
            if earlier:
                self._follow_rewrite(earlier, file, where)
            taken = intake.take_in(self._dataset, record.name, file, queue_tags, **where)
        if taken.duplicate and files.trouble(taken.photo):  # It has moved here.
            _update(taken.photo, **where)
        return taken

    def troubles(self, but: set[int]) -> list[Skipped]:
        """The photos, other than these, whose files are missing or have changed."""
        others = (photo for photo in self._lying.iterator() if photo.pk not in but)
        return [Skipped(photo.name, cause) for photo in others if (cause := files.trouble(photo))]

    def _follow_rewrite(self, photo: Photo, file: IO[bytes], where: dict[str, Any]) -> None:
        """A photo manager that writes keywords into a file changes its bytes. It is still the same photo."""
        checksum = files.checksum(file)
        if self._dataset.photos.filter(sha256=checksum).exists() or files.is_lost(photo.key, "thumbnail"):
            return
        with files.decoding:
            now = decode(file)
        with files.open_file(photo, "thumbnail") as stored:
            alike = stored.read() == files.render("thumbnail", now.image).getvalue()
        if alike and (now.width, now.height) == (photo.width, photo.height):
            _update(photo, sha256=checksum, size=file.seek(0, io.SEEK_END), **where)


def _update(photo: Photo, **fields: Any) -> None:
    Photo.with_bin.filter(pk=photo.pk).update(**fields)
