import csv
import json
import re
import tempfile
import warnings
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from pycocotools.coco import COCO

from annotation.formats.frames import place_regions
from annotation.formats.records import Details, FormatError, PhotoRecord, ReadOptions, RegionRecord
from annotation.formats.registry import WRITERS, read_collection, write_collection
from annotation.formats.runs import column_runs, spread
from annotation.lexicon.words import clean_word
from annotation.regions.answers import Outline
from annotation.regions.geometry import parse, union
from annotation.regions.masks import from_mask, to_mask

SIZE = (64, 48)
REGION_FORMATS = ["coco", "labelme", "cvat", "yolo", "voc"]
RING = shapely.box(4, 4, 40, 40) - shapely.box(10, 10, 30, 30)
TRIANGLE = shapely.Polygon([(44, 2), (62, 4), (50, 20.5)])

POINTS = st.tuples(*(st.integers(0, 2 * side).map(lambda n: n / 2) | st.floats(0, side) for side in SIZE))
HULLS = st.lists(POINTS, min_size=3, max_size=6).map(lambda points: shapely.MultiPoint(points).convex_hull)
CARVED = st.builds(
    lambda added, cut: union([shapely.set_precision(union(added) - union(cut).buffer(-2, 1), 0.01)]),
    st.lists(HULLS, min_size=1, max_size=3),
    st.lists(HULLS, max_size=2),
)
# These have holes in islands in holes, and rings that touch at corners.
CHEQUERED = arrays(bool, (6, 8), fill=st.nothing()).filter(np.any).map(lambda m: from_mask(np.kron(m, np.ones((5, 5)))))
SHAPES = (CARVED | CHEQUERED).filter(lambda shape: to_mask(shape, *SIZE).any())
LETTERS = st.characters(categories=["L", "N"], include_characters="\"'-=<&;,|/:@+[] #")
WORDS = st.text(LETTERS, min_size=1, max_size=6).filter(str.strip).map(clean_word)
BOXES = st.builds(lambda word, shape: Outline(word, shape.envelope, True), WORDS, SHAPES)


def photo(folder, name="a.jpg", outlines=(), orientation=1, **more):
    path, exif = folder / "original", Image.Exif()
    exif[274] = orientation
    Image.new("RGB", SIZE if orientation < 5 else SIZE[::-1], "teal").save(path, "JPEG", exif=exif)
    return PhotoRecord(path, name, regions=[RegionRecord(each) for each in outlines], **more)


def round_trip(photos, kind, folder):
    written = write_collection(photos, kind, folder / "out")
    found = read_collection(folder / "out")
    assert (found.skipped, found.passed_over, written.skipped) == ([], [], [])
    return written, found


def mask_iou(one, other):
    one, other = to_mask(one, *SIZE), to_mask(other, *SIZE)
    return (one & other).sum() / (one | other).sum()


@pytest.mark.parametrize("kind", REGION_FORMATS)
@settings(max_examples=40)
@given(st.lists(st.builds(Outline, WORDS, SHAPES) | BOXES, max_size=3), st.sampled_from([1, 3, 6]))
def test_regions_come_back_with_their_holes_and_parts(kind, outlines, orientation):
    with tempfile.TemporaryDirectory() as name:
        _, found = round_trip([photo(Path(name), outlines=outlines, orientation=orientation)], kind, Path(name))
        (record,) = found.photos
        back, misfits = place_regions(record, *record.size)
    assert (record.size, misfits) == (SIZE, [])
    assert [(each.word, each.box) for each in back] == [(each.word, each.box) for each in outlines]
    for before, after in zip(outlines, back, strict=True):
        assert after.shape.is_valid
        assert mask_iou(before.shape, after.shape) >= 0.99


@pytest.mark.parametrize("kind", sorted(WRITERS))
@settings(max_examples=20)
@given(st.lists(WORDS, min_size=2, max_size=6, unique=True), st.text(LETTERS | st.just("\n")).map(str.strip))
def test_words_and_details_come_back_and_suggestions_do_not(kind, words, text):
    guess, no, *yeses = words
    details = Details(text, text, text, text, datetime(1931, 2, 3, 4, 5, 6))
    with tempfile.TemporaryDirectory() as name:
        record = photo(Path(name), keywords=yeses, absent=[no], suggestions={guess: 0.5}, details=details)
        record.regions = [RegionRecord(Outline(guess, RING), score=0.5)]
        written, found = round_trip([record], kind, Path(name))
    (back,) = [each for each in found.photos if each.name.endswith("a.jpg")]
    assert (found.words, back.absent, back.details, back.regions) == (sorted(yeses), [no], details, [])
    assert (written.keywords, written.regions, written.suggestions > 0) == (len(yeses), 0, True)


@given(st.lists(SHAPES, min_size=1, max_size=3))
def test_runs_are_the_rasterisers_pixels(shapes):
    owners, starts, ends = column_runs(shapes, 60, 40)
    for index, shape in enumerate(shapes):
        pixels = spread(starts[owners == index], (ends - starts)[owners == index])
        differing = np.setxor1d(pixels, np.flatnonzero(to_mask(shape, 60, 40).T))
        # Only where rounding decides which side of an edge a centre lies on.
        assert (
            shapely.distance(shape.boundary, shapely.points(differing // 40 + 0.5, differing % 40 + 0.5)) < 1e-9
        ).all()


def test_a_centre_on_the_outline_is_outside():
    diamond = parse({"type": "Polygon", "coordinates": [[[0.5, 2.5], [2.5, 0.5], [4.5, 0.5], [4.5, 4.5], [2.5, 4.5]]]})
    _, starts, ends = column_runs([diamond], 6, 6)
    assert spread(starts, ends - starts).tolist() == np.flatnonzero(to_mask(diamond, 6, 6).T).tolist()


def test_pycocotools_reads_the_coco(tmp_path):
    shapes = [RING, shapely.box(0, 0, 64, 48) - RING, shapely.box(1, 1, 5, 5) | shapely.box(9, 9, 20, 20)]
    outlines = [*(Outline("牛", shape) for shape in shapes), Outline("cart", shapely.box(3, 4, 30, 20), True)]
    write_collection([photo(tmp_path, outlines=outlines), photo(tmp_path, "bare.jpg")], "coco", tmp_path / "out")
    coco = COCO(tmp_path / "out/instances.json")
    assert [image["file_name"] for image in coco.imgs.values()] == ["a.jpg", "bare.jpg"]
    for outline, entry in zip(outlines, coco.anns.values(), strict=True):
        with warnings.catch_warnings(action="ignore"):
            assert (coco.annToMask(entry) == to_mask(outline.shape, *SIZE)).all()
        assert (coco.cats[entry["category_id"]]["name"], entry["area"]) == (outline.word, outline.shape.area)


@pytest.mark.parametrize("kind", ["csv", "xmp", *REGION_FORMATS])
def test_names_never_collide_or_leave_the_folder(tmp_path, kind):
    kept = ["a/1.jpg", "b/1.jpg", "1.jpg", "é 猫.jpg", "=1+1.jpg", "images/2.jpg"]
    awkward = ["1.png", "1.JPG", "../../up.jpg", "/etc/x.jpg", ".hidden.jpg", "1.jpg/3.jpg", "blob", "x" * 300 + ".jpg"]
    awkward += ["keywords.csv/4.jpg", "SegmentationClass/5.png", "C:\\6.jpg", "e\u0301 猫.jpg", "classes.jpg", ".."]
    photos = [photo(tmp_path, name, [Outline(f"w{n}", TRIANGLE)]) for n, name in enumerate(kept + awkward)]
    written, found = round_trip(photos, kind, tmp_path)
    names = {tuple(each.keywords): each.name.removeprefix(f"{WRITERS[kind].folder}/") for each in found.photos}
    assert (len(names), [names[f"w{n}",] for n in range(len(kept))]) == (len(photos), kept)
    assert {len(each.regions) for each in found.photos} == {kind in REGION_FORMATS}
    assert sorted(each.name for each in tmp_path.iterdir()) == ["original", "out"]
    assert any("renamed" in loss for loss in written.losses)


def test_cells_never_run_as_formulas(tmp_path):
    details = Details("=cmd|' /C calc'!A0", "fine;@SUM(A1)\n+1", "-5", "'=quoted")
    _, found = round_trip([photo(tmp_path, "=a.jpg", keywords=["+sky", "=sea"], details=details)], "csv", tmp_path)
    assert (found.photos[0].keywords, found.photos[0].details) == (["+sky", "=sea"], details)
    text = (tmp_path / "out/keywords.csv").read_text("utf-8-sig")
    cells = [cell for mark in ",;" for row in csv.reader(text.splitlines(), delimiter=mark) for cell in row]
    assert [cell for cell in cells if re.match(r"\s*[=+\-@]", cell)] == []


def test_losses_and_missing_photos_are_reported_and_nothing_is_overwritten(tmp_path):
    gone = PhotoRecord(tmp_path / "gone.jpg", "gone.jpg", size=SIZE)
    written = write_collection([gone, photo(tmp_path, outlines=[Outline("o", RING)])], "csv", tmp_path / "out")
    assert (written.photos, written.keywords, [each.file for each in written.skipped]) == (1, 1, ["gone.jpg"])
    assert written.losses == ["Regions left out, as this format holds only their words: 1."]
    with pytest.raises(FormatError, match="not empty"):
        write_collection([], "coco", tmp_path / "out")


def test_a_heic_goes_to_labelling_tools_as_an_upright_jpeg(tmp_path):
    Image.new("RGB", SIZE).save(tmp_path / "a.heic")
    _, found = round_trip([PhotoRecord(tmp_path / "a.heic", "a.heic")], "labelme", tmp_path)
    assert (found.photos[0].size, Image.open(found.photos[0].path).format) == (SIZE, "JPEG")
    assert json.loads((tmp_path / "out/a.heic.json").read_text())["imagePath"] == "a.heic.jpg"


def test_voc_masks_alone_give_the_regions_and_overlaps_are_reported(tmp_path):
    outlines = [Outline("ring", RING), Outline("ring", TRIANGLE), Outline("dot", shapely.box(5, 5, 7, 7))]
    written = write_collection([photo(tmp_path, outlines=outlines)], "voc", tmp_path / "out")
    assert ["partly covered" in loss and loss.endswith(": 1.") for loss in written.losses] == [True]
    (tmp_path / "out/Annotations/a.xml").unlink()
    (record,) = read_collection(tmp_path / "out").photos
    assert [each.outline.word for each in record.regions] == ["ring", "ring", "dot"]
    assert mask_iou(record.regions[1].outline.shape, TRIANGLE) == 1
    assert record.regions[0].outline.shape.area == RING.area - 4


def test_a_yolo_set_is_all_boxes_or_all_polygons(tmp_path):
    boxed = photo(tmp_path, outlines=[Outline("cart", shapely.box(0, 0, 32, 12), True)])
    write_collection([boxed], "yolo", tmp_path / "boxes")
    assert [*map(float, (tmp_path / "boxes/labels/a.txt").read_text().split())] == [0, 0.25, 0.125, 0.5, 0.25]
    write_collection([boxed, photo(tmp_path, "b.jpg", [Outline("sail", TRIANGLE)])], "yolo", tmp_path / "mixed")
    assert len((tmp_path / "mixed/labels/a.txt").read_text().split()) == 9


def test_visterms_are_cut_from_the_upright_photo(tmp_path):
    record = photo(tmp_path, outlines=[Outline("a/ring", RING)], orientation=6)
    record.regions.append(RegionRecord(Outline("guess", TRIANGLE), score=0.4))
    write_collection([record], "visterms", tmp_path / "out")
    cut = np.asarray(Image.open(tmp_path / "out/visterms/a_ring/a-1.png"))
    assert ((cut[..., 3] > 0) == to_mask(RING, *SIZE)[4:40, 4:40]).all()
    assert np.abs(cut[0, 0].astype(int) - (0, 128, 128, 255)).max() < 5
    found = read_collection(tmp_path / "out", ReadOptions(folder_names=True))
    assert (found.complete_words, "guess" in found.words, len(found.photos)) == (["a/ring"], False, 3)
