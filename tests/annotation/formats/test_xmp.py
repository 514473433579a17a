import io
import json
import shutil
import subprocess
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from annotation.formats.embedded import read_embedded
from annotation.formats.packet import Packet
from annotation.formats.records import Details, FormatError, PhotoRecord
from annotation.formats.registry import read_collection, write_collection
from annotation.formats.xmp import add_machine_tags
from tests.photos import encode

PICTURE = Image.new("RGB", (16, 16))
SIDECAR = """<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<!-- mine -->
<r:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/"
  xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4" xmp:Label="two&#10;lines" dc:identifier="N7">
<dc:title><r:Alt><r:li xml:lang="de">Hafen</r:li><r:li xml:lang="x-default">Harbour</r:li></r:Alt></dc:title>
<dc:subject><r:Bag><r:li>Café</r:li><r:li>darktable</r:li><r:li>jpg</r:li></r:Bag></dc:subject>
<lr:hierarchicalSubject><r:Bag><r:li>Places|Oslo</r:li><r:li>darktable|format|jpg</r:li></r:Bag>
</lr:hierarchicalSubject></r:Description></r:RDF></x:xmpmeta><?xpacket end="w"?>"""


@pytest.fixture
def exiftool():
    if not shutil.which("exiftool"):
        pytest.skip("Install exiftool (Debian's libimage-exiftool-perl).")
    return lambda *arguments: subprocess.run(["exiftool", *arguments], capture_output=True, check=True).stdout


@pytest.fixture
def photo(tmp_path):
    PICTURE.save(tmp_path / "a.jpg")
    return tmp_path / "a.jpg"


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF"])
def test_embedded_xmp(kind):
    text = PngInfo()
    text.add_itxt("XML:com.adobe.xmp", SIDECAR)
    options = {"PNG": {"pnginfo": text}, "TIFF": {"tiffinfo": {700: SIDECAR.encode()}}}
    file = io.BytesIO(encode(PICTURE, kind, **options.get(kind, {"xmp": SIDECAR.encode()})))
    file.seek(5)
    assert (read_embedded(file), file.tell()) == ((["café", "oslo"], Details("Harbour", identifier="N7")), 5)


@pytest.mark.parametrize("charset", [[], ["-CodedCharacterSet=utf8"]])
def test_iptc_and_exif_as_exiftool_writes_them(photo, exiftool, charset):
    tags = ["-Keywords=Café", "-Keywords=sky", "-ObjectName=Été", "-Copyright=© Us", "-XPKeywords=猫;sky"]
    exiftool(*charset, *tags, "-DateTimeOriginal=2001:02:03 04:05:06", photo)
    details = Details("Été", rights="© Us", taken=datetime(2001, 2, 3, 4, 5, 6))
    assert read_embedded(photo) == (["café", "sky", "猫"], details)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.tuples(st.integers(2, 1100), st.integers(0, 255)), max_size=6))
def test_damaged_metadata_never_raises(changes):
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0x9003], exif[0x8298] = "2001:02:03 04:05:06", "Us"
    data = bytearray(encode(PICTURE, xmp=SIDECAR.encode(), exif=exif))
    for place, byte in changes:
        data[place] = byte
    assert len(read_embedded(io.BytesIO(data))[0]) <= 4


@pytest.mark.parametrize("name", ["a.xmp", "a.jpg.xmp", "A.JPG.XMP"])
def test_a_sidecars_keywords_are_partial(photo, name):
    photo.with_name(name).write_text(SIDECAR, "utf-8")
    (record,) = (found := read_collection(photo.parent)).photos
    assert (record.keywords, record.details.title, found.complete_words) == (["café", "oslo"], "Harbour", [])


def test_a_table_outranks_what_is_embedded(photo):
    PICTURE.save(photo, xmp=SIDECAR.encode())
    photo.with_name("keywords.csv").write_text("file,keywords,absent,title\na.jpg,sea,oslo,Mine")
    (record,) = read_collection(photo.parent).photos
    assert (record.keywords, record.partial, record.absent) == (["sea", "café"], {"café"}, ["oslo"])
    assert record.details == Details("Mine", identifier="N7")


def test_machine_tags_keep_the_rest_and_never_come_back(photo, exiftool):
    sidecar, original = photo.with_suffix(".xmp"), photo.read_bytes()
    sidecar.write_text(SIDECAR, "utf-8")
    sidecar.chmod(0o640)
    add_machine_tags(photo, {"old": 0.9})
    assert add_machine_tags(photo, {"boat": 0.8, "café": 0.7}) == sidecar
    once = sidecar.read_bytes()
    assert add_machine_tags(photo, {"boat": 0.8, "café": 0.7}).read_bytes() == once
    (tags,) = json.loads(exiftool("-json", sidecar))
    assert tags["Subject"] == ["Café", "darktable", "jpg", "boat"]
    assert tags["HierarchicalSubject"] == ["Places|Oslo", "darktable|format|jpg", "Café", "Annor suggestions|boat"]
    assert (tags["Rating"], tags["Label"], tags["MachineTags"]) == (4, "two\nlines", "boat=0.800")
    assert (b"<!-- mine -->" in once, sidecar.stat().st_mode & 0o777, photo.read_bytes()) == (True, 0o640, original)
    assert read_collection(photo).words == ["café", "oslo"]

    exiftool("-HierarchicalSubject+=Things|boat", sidecar)  # A person files the tag as their own.
    add_machine_tags(photo, {})
    assert read_collection(photo).words == ["boat", "café", "oslo"]


def test_machine_tags_written_into_the_photo_by_a_manager_stay_out(photo, exiftool):
    sidecar = add_machine_tags(photo, {"boat": 0.8})
    exiftool("-tagsFromFile", sidecar, "-Subject", "-HierarchicalSubject", "-Keywords<Subject", photo)
    assert (b"boat" in photo.read_bytes(), read_embedded(photo)[0]) == (True, [])


def test_a_new_sidecar_keeps_the_photos_keywords_and_spares_a_raw_files(photo):
    PICTURE.save(photo, xmp=SIDECAR.encode())
    photo.with_suffix(".CR2").touch()
    photo.with_suffix(".xmp").write_text("the raw file's")
    sidecar = add_machine_tags(photo, {"boat": 0.8})
    assert (sidecar.name, "Café" in sidecar.read_text("utf-8")) == ("a.jpg.xmp", True)


def test_a_damaged_sidecar_is_left_alone(photo):
    photo.with_suffix(".xmp").write_text(SIDECAR[:300])
    with pytest.raises(FormatError, match="not XML"):
        add_machine_tags(photo, {"boat": 0.8})
    assert photo.with_suffix(".xmp").read_text() == SIDECAR[:300]
    assert [each.file for each in read_collection(photo.parent).skipped] == ["a.xmp"]


def test_exiftool_reads_an_export(photo, exiftool):
    details = Details("<Sea> & 猫", "Calm", "N7", "© Us", datetime(1931, 2, 3, 4, 5, 6))
    write_collection([PhotoRecord(photo, "a.jpg", ["sky", "a, b"], details=details)], "xmp", photo.parent / "out")
    (tags,) = json.loads(exiftool("-json", "-validate", "-all", photo.parent / "out/a.jpg.xmp"))
    names = ["Validate", "Subject", "Title", "Description", "Identifier", "Rights", "DateTimeOriginal"]
    expected = ["OK", ["sky", "a, b"], "<Sea> & 猫", "Calm", "N7", "© Us", "1931:02:03 04:05:06"]
    assert [tags[name] for name in names] == expected


def test_file_names_and_a_cameras_own_caption_are_left_out(photo):
    packet = Packet()
    words = [".jpg", "JPEG", "_DSC1707", "_DSC1707.NEF", "grow_bag.tif", "RAF", "St. Ives", "2006"]
    packet.describe(words, [], Details(caption="OLYMPUS DIGITAL CAMERA"))
    PICTURE.save(photo, xmp=packet.to_bytes())
    assert read_embedded(photo) == (["raf", "st. ives", "2006"], Details())
    assert "grow_bag.tif" in add_machine_tags(photo, {}).read_text("utf-8")
    assert read_collection(photo).words == ["2006", "raf", "st. ives"]


def test_a_short_name_is_given_only_to_a_new_sidecar_of_a_photo_alone(photo):
    assert add_machine_tags(photo, {"boat": 0.8}, short_name=True).name == "a.xmp"
    for name in ("a.png", "b.jpg"):
        PICTURE.save(photo.with_name(name))
    add_machine_tags(photo.with_name("b.jpg"), {"boat": 0.8})
    written = [add_machine_tags(photo.with_name(name), {"sea": 0.8}, short_name=True) for name in ("a.png", "b.jpg")]
    assert [each.name for each in written] == ["a.png.xmp", "b.jpg.xmp"]
    assert "sea" not in photo.with_suffix(".xmp").read_text("utf-8")
