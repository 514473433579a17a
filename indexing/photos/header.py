"""What a photo file says of itself, read without decoding its pixels."""

import io
import os
import warnings
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

from PIL import ExifTags, Image, IptcImagePlugin, PngImagePlugin

from indexing.photos.decode import DAMAGE, FORMATS, Source, explaining, open_photo, orientation_of

warnings.filterwarnings("ignore", category=UserWarning, module="PIL.TiffImagePlugin")  # On damaged EXIF.

_PNG_METADATA = (b"eXIf", b"iTXt", b"zTXt", b"tEXt")


@dataclass(frozen=True)
class Header:
    """`size` is upright, as `decode` gives it. Metadata that is missing or damaged is empty."""

    size: tuple[int, int]
    orientation: int
    format: str
    exif: dict[int, Any]
    iptc: dict[tuple[int, int], Any]
    xmp: bytes


def read_header(source: Source) -> Header:
    """Raises `BadPhotoError`, as `decode` does. An open file is left where it was."""
    if isinstance(source, str | os.PathLike):
        with open_photo(source) as file:
            return read_header(file)
    position = source.tell()
    try:
        with explaining():
            source.seek(0)
            return _read(source)
    finally:
        source.seek(position)


def _read(file: IO[bytes]) -> Header:
    image = Image.open(file, formats=FORMATS)
    size, kind = image.size, str(image.format)
    if kind == "PNG":
        image = _png_metadata(file)
    orientation = orientation_of(image)
    # The TIFF plugin gives the upright size already.
    if 5 <= orientation <= 8 and kind != "TIFF":
        size = size[1], size[0]
    exif: dict[int, Any] = {}
    iptc: dict[tuple[int, int], Any] = {}
    with suppress(*DAMAGE):
        exif.update(image.getexif())
        exif.update(image.getexif().get_ifd(ExifTags.IFD.Exif))
    with suppress(KeyError, AttributeError, *DAMAGE):
        iptc.update(IptcImagePlugin.getiptcinfo(image) or {})
    xmp = image.info.get("xmp") or b""
    return Header(size, orientation, kind, exif, iptc, xmp if isinstance(xmp, bytes) else str(xmp).encode())


def _png_metadata(file: IO[bytes]) -> Any:
    """An image with only the metadata. That may follow the pixels, and Pillow would decode them to reach it."""
    file.seek(8)
    stream, image = PngImagePlugin.PngStream(file), Image.Image()
    with suppress(*DAMAGE):
        while (chunk := stream.read())[0] != b"IEND":
            if chunk[0] in _PNG_METADATA:
                stream.call(*chunk)
            file.seek(chunk[1] + chunk[2] + 4, io.SEEK_SET)
    image.info = stream.im_info
    return image
