"""The one decoder: any supported file to upright, opaque, 8-bit sRGB pixels."""

import io
import os
import stat
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

import pillow_heif
from PIL import ExifTags, Image, UnidentifiedImageError

from indexing.errors import AnnorError
from indexing.photos.colour import to_eight_bits, to_srgb

MAX_PIXELS = 300_000_000
MAX_BYTES = 500_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP")
# Features and thumbnails start from a shorter side of at least this, where the photo has it.
WORKING_SIDE = 336

# Depth maps and embedded thumbnails are never used, so they are not parsed.
pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow refuses twice this number, in frames and tiles too, and warns between the two.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)

_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# What Pillow's plugins raise on bytes that they cannot make sense of.
DAMAGE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, IndexError, TypeError, struct.error)

Source = str | os.PathLike[str] | IO[bytes]


class BadPhotoError(AnnorError):
    """The file cannot be used as a photo. The message gives the cause, without the file's name."""


@dataclass(frozen=True)
class Decoded:
    """RGB pixels, perhaps reduced, and the width and height of the upright, full-size photo."""

    image: Image.Image
    width: int
    height: int
    media_type: str


def decode(source: Source, side: int | None = WORKING_SIDE) -> Decoded:
    """Decode a path or a binary file; of an animation, the first frame.

    The pixels are reduced by a whole factor that leaves the shorter side at least `side`. None keeps them all.
    """
    if isinstance(source, str | os.PathLike):
        with open_photo(source) as file:
            return decode(file, side)
    check_size(source.seek(0, io.SEEK_END))
    source.seek(0)
    with explaining():
        return _decode(source, side)


@contextmanager
def explaining() -> Iterator[None]:
    """Turn Pillow's complaints about a file into a `BadPhotoError`."""
    try:
        yield
    except Image.DecompressionBombError:
        raise BadPhotoError(f"The photo is over the limit of {MAX_PIXELS // 10**6} megapixels.") from None
    except UnidentifiedImageError:
        raise BadPhotoError(
            "The file is not a JPEG, PNG, WebP, AVIF, HEIC, TIFF, GIF or BMP photo, or its header is damaged."
        ) from None
    except DAMAGE as error:
        raise BadPhotoError(f"The file is cut off or damaged ({str(error).strip()}).") from error


def open_photo(path: str | os.PathLike[str]) -> IO[bytes]:
    """Open a file for `decode`, failing in the same way as it does."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):  # noqa: PTH116  Opening a pipe would wait for ever.
            raise BadPhotoError("This is not an ordinary file.")
        return open(path, "rb")  # noqa: PTH123
    except OSError as error:
        raise BadPhotoError(f"The file cannot be read: {error.strerror}.") from error


@contextmanager
def naming(file: object) -> Iterator[None]:
    """Put a file's name in front of the cause for which it is refused."""
    try:
        yield
    except BadPhotoError as error:
        raise BadPhotoError(f"{file}: {error}") from error


def check_size(size: int) -> None:
    if size == 0:
        raise BadPhotoError("The file is empty.")
    if size > MAX_BYTES:
        raise BadPhotoError(f"The file is over the limit of {MAX_BYTES // 10**6} MB.")


def _decode(file: IO[bytes], side: int | None) -> Decoded:
    opened = Image.open(file, formats=FORMATS)
    full_size = opened.size
    drafted = side and opened.draft(None, (side, side))  # JPEG decodes at 1/2 to 1/8 for less work.
    opened.load()
    width, height = full_size if drafted else opened.size
    # Read after loading: the TIFF and HEIC plugins turn the pixels themselves, then clear the tag.
    orientation = orientation_of(opened)

    image = to_eight_bits(opened)
    if side and (factor := min(image.size) // side) > 1:
        image = image.reduce(factor)
    image = to_srgb(image, opened.info.get("icc_profile"))
    if orientation in _UPRIGHT:
        image = image.transpose(_UPRIGHT[orientation])
        if orientation >= 5:
            width, height = height, width
    image.info = {}  # Nothing saved from these pixels may carry the original's metadata.
    media_type = "image/jpeg" if opened.format == "MPO" else Image.MIME[str(opened.format)]
    return Decoded(image, width, height, media_type)


def orientation_of(image: Image.Image) -> int:
    """Damaged metadata is no reason to refuse sound pixels."""
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except DAMAGE:
        return 1
