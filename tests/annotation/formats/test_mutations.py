"""Whatever is done to a file, its reader gives a result that can be stored, or says what is wrong."""

import io
import json
import math
import tempfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms

from annotation.formats.archive import unpack
from annotation.formats.dates import BadDateError, parse_date
from annotation.formats.embedded import read_embedded
from annotation.formats.frames import place_regions
from annotation.formats.hierarchy import read_hierarchy
from annotation.formats.packet import Packet
from annotation.formats.records import FormatError
from annotation.formats.registry import READERS, read_collection
from annotation.formats.rle import read_rle
from annotation.formats.vocabulary import read_vocabulary
from annotation.formats.xmp import add_machine_tags
from annotation.lexicon.words import clean_word
from annotation.regions.geometry import BadGeometryError
from indexing.photos.decode import FORMATS, BadPhotoError, decode
from indexing.photos.header import read_header
from tests.annotation.formats.samples import DETAILS, PHOTO, SIZE, workbook, write_samples
from tests.mutations import mutated, zipped
from tests.photos import encode

# NumPy's warnings would be printed amid the report. The product silences Pillow's, which pytest undoes.
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::UserWarning")


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """Each folder, with the format of each label file in it."""
    write_samples(root := tmp_path_factory.mktemp("samples"))
    found = {folder: read_collection(folder) for folder in sorted(root.iterdir())}
    assert [cause for each in found.values() for cause in each.skipped] == []
    return {folder: each.formats for folder, each in found.items()}


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("scratch")


def packet():
    made = Packet()
    made.describe(["sky", "sun"], ["dog"], DETAILS)
    made.set_machine_tags({"sea": 0.5})
    return made.to_bytes()


def check_storable(*values):
    """No database takes half a surrogate pair, and PostgreSQL takes no NUL."""
    assert b"\\u0000" not in json.dumps(values, ensure_ascii=False, default=str).replace("\\\\", "").encode()


def check_words(words):
    assert all(clean_word(word) == word for word in words)


@pytest.mark.parametrize(("kind", "endings"), [each[:2] for each in READERS], ids=str)
@given(data=st.data())
def test_label_files(samples, kind, endings, data):
    files = [
        (folder, path)
        for folder, formats in samples.items()
        if any(each == kind and name.endswith(endings) for name, each in formats.items())
        for path in sorted(folder.rglob("*.*"))
        if path.suffix != ".jpg"
    ]
    assert files, "Every reader needs a writer, or a file in samples.py."
    folder, path = data.draw(st.sampled_from(files))
    path.write_bytes(data.draw(mutated(sound := path.read_bytes())))
    try:
        found = read_collection(data.draw(st.sampled_from([folder, path])))
    except FormatError as error:
        check_storable(error, vars(error))
        return
    finally:
        path.write_bytes(sound)
    check_storable([*map(asdict, found.skipped)], found.missing, found.unsupported)
    for photo in found.photos:
        outlines, misfits = place_regions(photo, *SIZE)
        assert all(each.shape.is_valid and 0 < each.shape.area <= math.prod(SIZE) for each in outlines)
        check_words(photo.keywords + photo.absent)
        check_storable(asdict(photo.details), [*map(asdict, misfits)])


@given(st.sampled_from([b'"T33m0000Ol0<0000P11O]P2"', b"[100, 60, 5, 7, 2900]"]).flatmap(mutated))
def test_run_lengths(content):
    try:
        counts = json.loads(content)
    except ValueError:
        counts = content.decode("latin-1")
    with suppress(BadGeometryError):
        assert read_rle(counts, *SIZE).is_valid


@given(mutated(packet()))
def test_a_sidecar_takes_machine_tags_or_is_left_alone(scratch, content):
    (photo := scratch / "a.jpg").write_bytes(PHOTO)
    (sidecar := scratch / "a.jpg.xmp").write_bytes(content)
    try:
        add_machine_tags(photo, {"gull": 0.5})
    except FormatError:
        assert sidecar.read_bytes() == content
    else:
        assert "gull" in Packet(sidecar.read_text("utf-8")).not_keywords


@given(st.sampled_from([b"2019:06:01 23:30:00+02:00", b"23/04/2020 9:15 pm", b"3 May 1931", b"1999"]).flatmap(mutated))
def test_dates(content):
    with suppress(BadDateError):
        date = parse_date(content.decode(errors="replace"))
        assert (date.tzinfo, str(date.year).encode() in content) == (None, True)


HIERARCHIES = [
    ("a.csv", b"id,name,parent\n1,animal,0\n2,cat,1\n3,tiger,2\n"),
    ("a.csv", b"Level 1;Level 2;Level 3\nanimal;cat;tiger\n;dog;\n"),
    ("a.txt", b"animal\n  cat\n    tiger\n  dog\n"),
    ("a.txt", b"path\nanimal > cat > tiger\nplant > tree\n"),
    ("a.xlsx", workbook([["parent", "child"], ["animal", "cat;dog"]])),
]


@given(st.sampled_from(HIERARCHIES), st.data())
def test_hierarchies_and_vocabularies(scratch, sample, data):
    name, content = sample
    (path := scratch / name).write_bytes(data.draw(mutated(content)))
    with suppress(FormatError):
        check_words(word for pair in read_hierarchy(path, name).items() for word in pair)
    with suppress(FormatError):
        check_words(read_vocabulary(path))


@given(mutated(zipped(dict.fromkeys(("set/", "set/a.jpg", "set/猫.jpg", "keywords.csv"), b"sky,sun" * 3))))
def test_zips(content):
    with tempfile.TemporaryDirectory() as name:
        (path := Path(name, "a.zip")).write_bytes(content)
        with suppress(FormatError):
            check_storable([*map(asdict, unpack(path, Path(name, "out")))])
        assert {each.name for each in Path(name).iterdir()} <= {"a.zip", "out"}


def described(kind):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.XPKeywords: "sky".encode("utf-16-le")})
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2019:06:01 23:30:00"
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = profile[:24] + bytes(12) + profile[36:]  # Less the time at which it was made.
    content = encode(Image.new("RGB", (8, 6), "teal"), kind, exif=exif.tobytes(), xmp=packet(), icc_profile=profile)
    iptc = b"\xff\xed\x00\x24Photoshop 3.0\x008BIM\x04\x04\0\0\0\0\0\x08\x1c\x02\x19\x00\x03fog"
    return content[:2] + iptc + content[2:] if kind == "JPEG" else content


@given(st.sampled_from([described(kind) for kind in FORMATS]).flatmap(mutated))
def test_photos(content):
    words, details = read_embedded(file := io.BytesIO(content))
    check_words(words)
    check_storable(asdict(details))
    with suppress(BadPhotoError):
        if math.prod(read_header(file).size) < 10**6:  # Some formats fill in whatever size they declare.
            assert decode(file).image.mode == "RGB"
