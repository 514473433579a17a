import io

import pytest
from PIL import Image

from indexing.photos.decode import BadPhotoError, decode
from indexing.photos.header import read_header
from tests.photos import encode


def turned(kind, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    return encode(Image.new("RGB", (32, 16)), kind, exif=exif.tobytes())


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF"])
@pytest.mark.parametrize("orientation", [1, 3, 6, 7])
def test_the_size_is_the_decoders(kind, orientation):
    file = io.BytesIO(turned(kind, orientation))
    decoded = decode(file)
    assert read_header(file).size == (decoded.width, decoded.height)


def test_a_pngs_orientation_may_follow_its_pixels():
    data = turned("PNG", 6)
    exif, pixels, end = (data.index(name) - 4 for name in (b"eXIf", b"IDAT", b"IEND"))
    assert read_header(io.BytesIO(data[:exif] + data[pixels:end] + data[exif:pixels] + data[end:])).size == (16, 32)


def test_another_kind_of_file_is_refused():
    with pytest.raises(BadPhotoError, match="not a JPEG"):
        read_header(io.BytesIO(b"<html>"))
