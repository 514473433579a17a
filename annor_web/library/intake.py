"""Taking a photo in. Uploads and imports both come through here."""

import io
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

from django.db import IntegrityError, transaction
from PIL import Image

from annor_web.accounts.models import User
from annor_web.failures import is_outage
from annor_web.jobs import queue
from annor_web.jobs.models import Job
from annor_web.library import changes, files, removal
from annor_web.library.details import details_of, set_details
from annor_web.library.imported import import_keywords
from annor_web.library.models import Dataset, Photo, Status
from annotation.formats.embedded import read_embedded
from indexing.errors import AnnorError
from indexing.photos.decode import check_size, decode

MAX_NAME = 1000

# By kind.
Jobs = dict[str, Job]


@dataclass(frozen=True)
class Intake:
    """`image` is None if the dataset had these bytes already."""

    photo: Photo
    image: Image.Image | None
    jobs: Jobs

    @property
    def duplicate(self) -> bool:
        return self.image is None


def uploads_of(user: User) -> Dataset:
    return Dataset.objects.get_or_create(owner=user, name=f"{user.name}’s uploads")[0]


def upload(dataset: Dataset, name: str, file: IO[bytes]) -> Intake:
    # Each photo queues behind the dataset's own backlog, so one member's folder never holds up another.
    backlog = dataset.photos.filter(status=Status.WAITING).count()
    keywords, details = read_embedded(file)

    def then(photo: Photo) -> Jobs:
        if keywords:
            import_keywords({(photo, ""): dict.fromkeys(keywords, True)})
        set_details(photo, details_of(photo).over(details))
        return request_tags(photo, queue.URGENT + backlog)

    taken = take_in(dataset, name, file, then)
    if taken.duplicate and not files.has_original(taken.photo):
        files.keep_original(taken.photo, file)
        return Intake(taken.photo, None, request_tags(taken.photo))  # A worker may have missed the file meanwhile.
    return taken


def request_tags(photo: Photo, priority: int = queue.URGENT, wake_workers: bool = True) -> Jobs:
    """Queue whatever the index lacks of the photo: its first tags at `priority`, and its features after."""
    jobs, row = {}, Photo.objects.filter(pk=photo.pk)
    with transaction.atomic(savepoint=False):
        if row.exclude(status=Status.READY).update(status=Status.WAITING):
            photo.status = Status.WAITING
            jobs["embed"] = queue.enqueue("embed", photo.pk, priority, wake_workers)
        if row.filter(described=False).exists():
            # No second worker is woken, which would compete with the first for the processor.
            jobs["describe"] = queue.enqueue("describe", photo.pk, max(priority + 1, queue.SOON), wake_workers=False)
    return jobs


def take_in(dataset: Dataset, name: str, file: IO[bytes], then: Callable[[Photo], Jobs], **fields: Any) -> Intake:
    """Check and store a photo. `then` runs in the transaction that records it. A bad file leaves nothing.

    A new photo is given `fields`. With a `path` among them, its original is not copied.
    """
    size = file.seek(0, io.SEEK_END)
    check_size(size)
    digest = files.checksum(file)
    name = name[-MAX_NAME:]
    same = dataset.photos.filter(sha256=digest)
    if not (same.exists() or removal.take_back(dataset, digest, file)):
        with files.decoding:
            decoded = decode(file)
        photo = Photo(dataset=dataset, name=name, sha256=digest, key=uuid.uuid4().hex, size=size, **fields)
        photo.width, photo.height, photo.media_type = decoded.width, decoded.height, decoded.media_type
        try:
            if not photo.path:
                files.save(photo.key, files.ORIGINAL, file)
            files.save_rendition(photo.key, "thumbnail", decoded.image)
            with transaction.atomic():
                if not Dataset.objects.filter(pk=dataset.pk).exists():  # An import may be hours long.
                    raise AnnorError(f"The dataset “{dataset.name}” has been deleted.")
                photo.revision = changes.next_revision(dataset.pk)
                photo.save()
                return Intake(photo, decoded.image, then(photo))
        except Exception as error:
            if not is_outage(error):  # Else the record may have been committed, with only the answer lost.
                files.delete_files(photo.key)
            # The same bytes may have arrived by another request meanwhile.
            if not (isinstance(error, IntegrityError) and same.exists()):
                raise

    with transaction.atomic():
        photo = same.get()
        if name not in (photo.name, *photo.other_names):
            photo.other_names.append(name)
            changes.announce(photo, other_names=photo.other_names)
        return Intake(photo, None, then(photo))
