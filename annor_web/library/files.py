"""A photo's files: the untouched original, and upright renditions with no metadata."""

import io
import threading
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from PIL import Image

from annor_web.library.models import Photo
from indexing.networks.sessions import cores
from indexing.photos.decode import BadPhotoError, decode

ORIGINAL = "original"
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


def save_rendition(key: str, kind: str, image: Image.Image) -> None:
    small, encoded = image.copy(), io.BytesIO()
    small.thumbnail((RENDITIONS[kind], RENDITIONS[kind]))
    small.save(encoded, "JPEG", quality=85)
    save(key, kind, encoded)


def open_file(photo: Photo, kind: str = ORIGINAL) -> IO[bytes]:
    """A rendition that is missing is made first."""
    if not default_storage.exists(name_of(photo.key, kind)):
        if kind == ORIGINAL:
            raise BadPhotoError("The photo's original file is missing from the storage.")
        side = RENDITIONS[kind] * min(photo.width, photo.height) // max(photo.width, photo.height)
        with open_file(photo) as original, decoding:
            save_rendition(photo.key, kind, decode(original, max(side, 1)).image)
    return default_storage.open(name_of(photo.key, kind))


def delete_files(key: str) -> None:
    for kind in (ORIGINAL, ENCODING, *RENDITIONS):
        default_storage.delete(name_of(key, kind))
