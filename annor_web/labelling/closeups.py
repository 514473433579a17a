"""A photo in more detail than its preview has, for someone who has zoomed in. Nothing is stored."""

import io
import math
from contextlib import suppress

from PIL import Image

from annor_web.library import files
from annor_web.library.models import Photo
from indexing.photos.decode import BadPhotoError, decode

# The longest side: 24 megapixels are about what a phone's browser can show.
MAX_SIDE = 6000


def pixels(photo: Photo, side: float) -> Image.Image:
    """Upright, with a longer side of at least `side` as far as the photo and `MAX_SIDE` allow."""
    shorter, longer = sorted((photo.width, photo.height))
    if (side := min(side, longer, MAX_SIDE)) > files.RENDITIONS["preview"]:
        # An original that was left in its owner's folder may be gone, and the preview will then do.
        with suppress(BadPhotoError), files.open_file(photo) as file, files.decoding:
            return decode(file, math.ceil(side * shorter / longer)).image
    with files.open_file(photo, "preview") as file:
        return decode(file, None).image


def jpeg(photo: Photo) -> bytes:
    """With no metadata."""
    image, file = pixels(photo, MAX_SIDE), io.BytesIO()
    with files.decoding:
        image.thumbnail((MAX_SIDE, MAX_SIDE))
        image.save(file, "JPEG", quality=85)
    return file.getvalue()
