"""A photo's files: the untouched original, and upright renditions with no metadata."""

import hashlib
import io
import os
import threading
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote, unquote_to_bytes

from django.core.files import File
from django.core.files.storage import default_storage
from PIL import Image

from annor_web.library.models import Photo
from indexing.networks.sessions import cores
from indexing.photos.decode import BadPhotoError, decode, open_photo

ORIGINAL = "original"
LOST = "The photo's original file is missing from the storage."
# What the outlining network made of the photo, while that is cached.
ENCODING = "encoding"
# The longest side of each rendition.
RENDITIONS = {"thumbnail": 512, "preview": 1920}

# A very large photo takes over a gigabyte to decode, so requests take turns.
decoding = threading.BoundedSemaphore(cores())


def name_of(key: str, kind: str) -> str:
    return f"{kind}s/{key[:2]}/{key}"


def save(key: str, kind: str, file: IO[bytes]) -> None:
    default_storage.save(name_of(key, kind), File(file))


def render(kind: str, image: Image.Image) -> io.BytesIO:
    small, jpeg = image.copy(), io.BytesIO()
    small.thumbnail((RENDITIONS[kind], RENDITIONS[kind]))
    small.save(jpeg, "JPEG", quality=85)
    return jpeg


def save_rendition(key: str, kind: str, image: Image.Image) -> None:
    save(key, kind, render(kind, image))


def is_lost(key: str, kind: str = ORIGINAL) -> bool:
    return not default_storage.exists(name_of(key, kind))


def has_original(photo: Photo) -> bool:
    return not (trouble(photo) if photo.path else is_lost(photo.key))


def keep_original(photo: Photo, file: IO[bytes]) -> None:
    """From now on the photo's original is a stored copy of this file."""
    save(photo.key, ORIGINAL, file)
    Photo.with_bin.filter(pk=photo.pk).update(path="", modified=None)


def open_file(photo: Photo, kind: str = ORIGINAL) -> IO[bytes]:
    """A rendition that is missing is made first."""
    if kind == ORIGINAL and photo.path:
        if cause := trouble(photo):
            raise BadPhotoError(cause)
        return open_photo(location(photo))
    if is_lost(photo.key, kind):
        if kind == ORIGINAL:
            raise BadPhotoError(LOST)
        side = RENDITIONS[kind] * min(photo.width, photo.height) // max(photo.width, photo.height)
        with open_file(photo) as original, decoding:
            save_rendition(photo.key, kind, decode(original, max(side, 1)).image)
    return default_storage.open(name_of(photo.key, kind))


def delete_files(key: str) -> None:
    """Only from the storage: an original that lies in its owner's folder is never touched."""
    for kind in (ORIGINAL, ENCODING, *RENDITIONS):
        default_storage.delete(name_of(key, kind))


def lost_originals() -> list[str]:
    """The names of the photos whose originals should be in the storage, and are not."""
    stored = Photo.with_bin.filter(path="").values_list("key", "name")
    return [name for key, name in stored if is_lost(key)]


def checksum(file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    file.seek(0)
    while chunk := file.read(2**20):
        digest.update(chunk)
    return digest.hexdigest()


def lying_at(path: Path, file: IO[bytes]) -> dict[str, Any]:
    """The fields of a photo whose original is this open file, left where it is."""
    # Links stay as they are: the owner may point one elsewhere. A file's name need not be valid text.
    whole = path.resolve() if ".." in path.parts else path.absolute()
    return {"path": quote(os.fsencode(whole)), "modified": os.fstat(file.fileno()).st_mtime_ns}


def location(photo: Photo) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(photo.path)))


def trouble(photo: Photo) -> str:
    """Why an original that was left in place cannot be used; usually nothing. It is read only if its time differs."""
    if not photo.path:
        return ""
    try:
        with open_photo(location(photo)) as file:
            found = os.fstat(file.fileno())
            if found.st_size == photo.size and found.st_mtime_ns == photo.modified:
                return ""
            if found.st_size != photo.size or checksum(file) != photo.sha256:
                return "The original has changed since it was imported."
    except BadPhotoError as error:
        cause = "is missing from its folder" if isinstance(error.__cause__, FileNotFoundError) else "cannot be read"
        return f"The original {cause}."
    Photo.with_bin.filter(pk=photo.pk, path=photo.path).update(modified=found.st_mtime_ns)
    return ""
