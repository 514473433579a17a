import io
import os
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms

from indexing.photos.decode import FORMATS, MAX_BYTES, BadPhotoError, decode
from tests.photos import encode, image

# What a camera stores so that each EXIF orientation shows the photo upright.
STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}
QUARTERS = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 0]]], np.uint8).repeat(32, 0).repeat(48, 1)


def read(data, side=None):
    return decode(io.BytesIO(data), side)


def difference(picture, pixels):
    return np.abs(np.asarray(picture, float) - pixels).mean()


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_same_pixels(kind):
    decoded = read(encode(Image.fromarray(QUARTERS), kind))
    assert (decoded.width, decoded.height, decoded.image.mode) == (96, 64, "RGB")
    assert difference(decoded.image, QUARTERS) < 6
    assert decoded.media_type.startswith("image/")


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF"])
@pytest.mark.parametrize("side", [None, 32])
def test_photos_are_turned_upright_exactly_once(kind, orientation, side):
    exif = Image.Exif()
    exif[0x0112] = orientation
    decoded = read(encode(Image.fromarray(STORED[orientation](QUARTERS).copy()), kind, exif=exif.tobytes()), side)
    assert (decoded.width, decoded.height) == (96, 64)
    assert difference(decoded.image, QUARTERS[::2, ::2] if side else QUARTERS) < 8
    assert not decoded.image.info


@given(st.integers(1, 900), st.integers(1, 900), st.sampled_from(["JPEG", "PNG"]))
def test_reducing_keeps_the_true_size_and_enough_pixels(width, height, kind):
    decoded = read(encode(Image.new("RGB", (width, height)), kind), 100)
    assert (decoded.width, decoded.height) == (width, height)
    assert min(width, height, 100) <= min(decoded.image.size) <= 200


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
@pytest.mark.parametrize("white", [2**16 - 1, 2**12 - 1])
def test_deep_grey_keeps_its_gradient(kind, white):
    ramp = np.linspace(0, 1, 256)[None].repeat(4, 0)
    decoded = read(encode(Image.fromarray((ramp * white).astype(np.uint16)), kind))
    assert difference(decoded.image, ramp[..., None] * 255) < 1


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_shows_white(mode):
    picture = Image.new("RGBA", (8, 8), (0, 0, 0, 0))
    picture.putpixel((1, 1), (0, 0, 0, 255))
    decoded = read(encode(picture.convert(mode), "PNG")).image
    assert (decoded.getpixel((0, 0)), decoded.getpixel((1, 1))) == ((255, 255, 255), (0, 0, 0))


def test_cmyk_becomes_rgb():
    assert difference(read(encode(Image.fromarray(QUARTERS).convert("CMYK"))).image, QUARTERS) < 6


def test_a_colour_profile_is_applied():
    # sRGB with its red and green primaries swapped.
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"____").replace(b"gXYZ", b"rXYZ").replace(b"____", b"gXYZ")
    decoded = read(encode(Image.new("RGB", (8, 8), "red"), "PNG", icc_profile=swapped))
    assert difference(decoded.image, [0, 255, 0]) < 2


def test_damaged_metadata_does_not_refuse_sound_pixels():
    data = encode(Image.fromarray(QUARTERS), "PNG", icc_profile=b"nonsense", exif=b"Exif\0\0nonsense")
    assert difference(read(data).image, QUARTERS) == 0


@pytest.mark.parametrize("kind", FORMATS)
def test_a_cut_off_file_is_refused(kind):
    data = encode(image("cat"), kind)
    with pytest.raises(BadPhotoError, match="damaged"):
        read(data[: len(data) * 2 // 3], 100)


@pytest.mark.parametrize(("data", "cause"), [(b"", "empty"), (b"<svg/>", "not a JPEG"), (b"%!PS-Adobe", "not a JPEG")])
def test_other_files_are_refused_with_the_cause(data, cause):
    with pytest.raises(BadPhotoError, match=cause):
        read(data)


def test_too_many_pixels_are_refused_from_the_header():
    data = encode(Image.new("L", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", 20_000, 20_000) + data[24:29]
    with pytest.raises(BadPhotoError, match="300 megapixels"):
        read(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


def test_two_hundred_megapixels_are_accepted():
    decoded = read(encode(Image.new("L", (16_320, 12_288), 90)), 336)
    assert (decoded.width, decoded.height) == (16_320, 12_288)


def test_paths_that_cannot_be_photos_are_refused(tmp_path):
    with (tmp_path / "huge.jpg").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    os.mkfifo(tmp_path / "pipe.jpg")
    for name, cause in [("huge.jpg", "500 MB"), ("pipe.jpg", "not an ordinary file"), ("none.jpg", "No such file")]:
        with pytest.raises(BadPhotoError, match=cause):
            decode(tmp_path / name)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", FORMATS)
@given(st.lists(st.tuples(st.integers(0, 300), st.integers(0, 255)), min_size=1, max_size=3))
def test_corrupt_bytes_give_pixels_or_a_plain_refusal(kind, changes):
    data = bytearray(encode(Image.fromarray(QUARTERS[::4, ::4]), kind))
    for position, value in changes:
        data[position % len(data)] = value
    try:
        outcome = read(bytes(data), 100).image.mode
    except BadPhotoError as error:
        outcome = str(error)
    assert outcome == "RGB" or outcome.startswith(("The file", "The photo"))
