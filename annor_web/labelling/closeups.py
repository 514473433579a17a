"""A photo in more detail than its preview has, for someone who has zoomed in. Nothing is stored."""

import io
import math
import threading
from contextlib import suppress
from functools import lru_cache

from PIL import Image

from annor_web.library import files
from annor_web.library.models import Photo
from indexing.photos.decode import BadPhotoError, decode

# The longest side. More would be too much for a phone's browser.
MAX_SIDE = 6000
# A zoom asks for the picture and for an encoding at once, and they share one decoding.
_turn = threading.Lock()


def pixels(photo: Photo, side: float = MAX_SIDE) -> Image.Image:
    """Upright. It is the preview if that has a longer `side` as great, or if the original has gone missing."""
    if min(side, max(photo.width, photo.height)) > files.RENDITIONS["preview"]:
        with suppress(BadPhotoError), _turn:
            return _original(photo, photo.key)
    with files.open_file(photo, "preview") as file:
        return decode(file, None).image


def jpeg(photo: Photo) -> bytes:
    """With no metadata."""
    pixels(photo).copy().save(file := io.BytesIO(), "JPEG", quality=85)  # Saving is not safe on a shared image.
    return file.getvalue()


@lru_cache(maxsize=2)  # Each pan asks again.
def _original(photo: Photo, _key: str) -> Image.Image:
    shorter, longer = sorted((photo.width, photo.height))
    with files.open_file(photo) as file, files.decoding:
        image = decode(file, math.ceil(MAX_SIDE * shorter / longer)).image
        image.thumbnail((MAX_SIDE, MAX_SIDE))
    return image
