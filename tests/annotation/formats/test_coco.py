import json
import warnings

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageOps
from pycocotools import mask as reference

from annotation.formats.frames import place_regions
from annotation.formats.records import FormatError
from annotation.formats.registry import read_collection
from annotation.formats.rle import read_rle
from annotation.formats.runs import trace
from annotation.regions.masks import from_mask, to_mask

SQUARE = [1, 1, 11, 1, 11, 11, 1, 11]


def coco(*annotations, names=("a.jpg", "b.jpg"), size=(40, 30)):
    """Category 0, gaps in the ids, and no `info` or `licenses`."""
    return {
        "images": [
            {"id": 5 * n, "file_name": name, "width": size[0], "height": size[1]} for n, name in enumerate(names)
        ],
        "categories": [{"id": 0, "name": "Café"}, {"id": 9, "name": "牛"}],
        "annotations": [{"id": n, "image_id": 0, "category_id": 0} | each for n, each in enumerate(annotations, 1)],
    }


def read(folder, data, names=("a.jpg", "b.jpg"), file="instances.json", encoding="utf-8"):
    for name in (*names, file):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    (folder / file).write_text(data if isinstance(data, str) else json.dumps(data, ensure_ascii=False), encoding)
    return read_collection(folder)


def areas(collection):
    return {p.name: [(each.outline.word, each.outline.shape.area) for each in p.regions] for p in collection.photos}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_polygons_parts_boxes_and_unlabelled_photos(tmp_path, encoding):
    parts = {"segmentation": [SQUARE, [20, 20, 22, 20, 22, 22, 20, 22], [3, 3, 4, 4]], "category_id": 9}
    found = read(tmp_path, coco(parts, {"segmentation": [], "bbox": [2, 2, 3, 4]}), encoding=encoding)
    assert areas(found) == {"a.jpg": [("牛", 104), ("café", 12)], "b.jpg": []}
    assert [each.outline.box for each in found.photos[0].regions] == [False, True]
    assert (found.photos[0].keywords, found.skipped, found.passed_over) == (["牛", "café"], [], [])


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=14), fill=st.nothing()), st.integers(1, 9))
def test_both_forms_of_mask_read_as_pycocotools_wrote_them(small, zoom):
    assume(small.any())
    mask = np.kron(small, np.ones((zoom, zoom), bool))
    with warnings.catch_warnings(action="ignore"):
        packed = reference.encode(np.asfortranarray(mask, np.uint8))["counts"].decode()
    changes = np.flatnonzero(np.diff(mask.ravel("F"), prepend=False))
    listed = np.diff([0, *changes, mask.size]).tolist()
    for counts in (packed, listed):
        assert (to_mask(read_rle(counts, *mask.shape[::-1]), *mask.shape[::-1]) == mask).all()


@given(arrays(bool, (4, 5), fill=st.nothing()), st.booleans())
def test_a_traced_mask_is_the_same_valid_shape_as_a_polygonised_one(small, inverted):
    # Squares that stand apart, or the holes that they leave, and so never meet at a corner.
    mask = np.pad(np.pad(np.kron(small, [[1, 1, 0], [1, 0, 0], [0, 0, 0]]), 1) != inverted, 1)
    assume(mask.any())
    shape = trace(np.flatnonzero(np.diff(mask.ravel("F"), prepend=False)), len(mask))
    assert shape.is_valid
    assert shape.equals(from_mask(mask))


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"segmentation": [[1, 1, 5, 5]]}, "three different points"),
        ({"segmentation": [[1, 1, 5, 5, 9]]}, "in pairs"),
        ({"segmentation": "x"}, "in pairs"),
        ({"segmentation": {"size": [30, 40], "counts": [5, 5]}}, "do not add up"),
        ({"segmentation": {"size": [30, 40], "counts": [1200]}}, "empty"),
        ({"segmentation": {"size": [30, 40], "counts": "é"}}, "damaged"),
        ({"segmentation": {"size": [10**6, 10**6], "counts": [0, 10**12]}}, "over the limit"),
        ({"segmentation": {"counts": [1200]}}, "size"),
        ({"bbox": [1, 1, 0, 5]}, "with an area"),
        ({"bbox": [1, 1, 5, 5], "category_id": 4}, "no named category"),
        ({"bbox": [1, 1, 5, 5], "image_id": 4}, "no image with the id 4"),
    ],
)
def test_a_bad_annotation_is_named_and_the_good_are_kept(tmp_path, bad, cause):
    found = read(tmp_path, coco({"segmentation": [SQUARE]}, bad))
    (skipped,) = found.skipped
    assert skipped.reason.startswith("instances.json, annotation 2: ")
    assert cause in skipped.reason
    assert areas(found)["a.jpg"] == [("café", 100)]


def test_ids_match_as_text_or_numbers(tmp_path):
    found = read(tmp_path, coco({"segmentation": [SQUARE], "image_id": "5", "category_id": 9.0}))
    assert areas(found)["b.jpg"] == [("牛", 100)]


@pytest.mark.parametrize("names", [("a/1.jpg", "b/1.jpg"), ("1.jpg", "1.png"), ("é.jpg", "猫.jpg")])
def test_like_names_never_take_each_others_regions(tmp_path, names):
    found = read(tmp_path, coco({"segmentation": [SQUARE], "image_id": 5}, names=names), names)
    assert areas(found) == {names[0]: [], names[1]: [("café", 100)]}


def test_a_missing_photo_is_named_and_a_path_cannot_leave_the_folder(tmp_path):
    (tmp_path / "outside.jpg").touch()
    data = coco({"segmentation": [SQUARE]}, names=("../outside.jpg", "x/1.jpg", "y/1.jpg"))
    found = read(tmp_path / "inner", data, ["1.jpg"])
    assert [each.file for each in found.skipped] == ["../outside.jpg", "x/1.jpg", "y/1.jpg"]
    assert areas(found) == {"1.jpg": []}


def test_the_official_layout_finds_its_own_split(tmp_path):
    file, names = "annotations/instances_val.json", ("train/a.jpg", "val/a.jpg")
    whole = read(tmp_path, coco({"segmentation": [SQUARE]}, names=["a.jpg"]), names, file)
    assert areas(whole) == {"train/a.jpg": [], "val/a.jpg": [("café", 100)]}
    assert areas(read_collection(tmp_path / file)) == {"val/a.jpg": [("café", 100)]}


def test_a_cut_off_file_is_reported_and_other_json_is_passed_over(tmp_path):
    (tmp_path / "notes.json").write_text("{}")
    found = read(tmp_path, json.dumps(coco())[:-9])
    assert ("instances.json, line 1" in found.skipped[0].reason, found.passed_over) == (True, ["notes.json"])
    with pytest.raises(FormatError, match="not a label file"):
        read_collection(tmp_path / "notes.json")


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_regions_drawn_on_the_stored_pixels_turn_with_the_photo(tmp_path, orientation):
    (record,) = read(tmp_path, coco({"bbox": [2, 3, 9, 5]}, names=["a.png"]), ["a.png"]).photos
    stored, exif = Image.new("L", (40, 30)), Image.Exif()
    stored.paste(255, (2, 3, 11, 8))
    exif[274] = orientation
    stored.save(record.path, exif=exif)
    (outline,), _ = place_regions(record, 30, 40)
    assert outline.shape.bounds == ImageOps.exif_transpose(Image.open(record.path)).getbbox()


def test_regions_for_another_size_are_reported(tmp_path):
    placed, (skipped,) = place_regions(read(tmp_path, coco({"segmentation": [SQUARE]})).photos[0], 80, 60)
    assert (placed, "40 × 30, but this one is 80 × 60" in skipped.reason) == ([], True)
