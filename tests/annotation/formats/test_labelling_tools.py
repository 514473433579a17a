import base64
import json
import math

import numpy as np
import pytest
from PIL import Image

from annotation.formats.records import AmbiguousColumnError, FormatError, ReadOptions
from annotation.formats.registry import read_collection
from tests.photos import encode


def read(folder, files, photos=("a.jpg",)):
    for name, content in {**dict.fromkeys(photos, encode(Image.new("L", (200, 100)))), **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return read_collection(folder)


def regions(found, photo=0):
    outlines = [each.outline for each in found.photos[photo].regions]
    return [(each.word, each.box, tuple(round(edge) for edge in each.shape.bounds)) for each in outlines]


def reasons(found):
    return " ".join(each.reason for each in found.skipped)


def labelme(*shapes, path="a.jpg"):
    listed = [{"label": label, "shape_type": kind, "points": points} | more for label, kind, points, more in shapes]
    return {"shapes": listed, "imagePath": path, "imageWidth": 200, "imageHeight": 100}


def test_labelme(tmp_path):
    mask = base64.b64encode(encode(Image.new("L", (4, 3), 1), "PNG")).decode()
    data = labelme(
        ("Box", "rectangle", [[30, 40], [10, 20]], {}),
        ("disc", "circle", [[50, 50], [56, 58]], {}),
        ("sofa", "polygon", [[0, 0], [9, 0], [0, 9]], {"group_id": 0}),
        ("sofa", "polygon", [[20, 0], [29, 0], [20, 9]], {"group_id": 0}),
        ("spot", "mask", [[7.4, 8], [10.4, 10]], {"mask": mask}),
        ("crack", "linestrip", [[0, 0], [5, 5], [9, 0]], {}),
        ("__ignore__", "polygon", [[0, 0], [9, 0], [0, 9]], {}),
        ("bad", "polygon", [[0, 0], [9, "x"], [0, 9]], {}),
        ("nan", "polygon", [[0, 0], [9, math.nan], [0, 9]], {}),
    )
    found = read(tmp_path, {"a.json": data | {"flags": {"day": True, "night": False}}})
    assert regions(found) == [
        ("box", True, (10, 20, 30, 40)),
        ("disc", False, (40, 40, 60, 60)),
        ("sofa", False, (0, 0, 29, 9)),
        ("spot", False, (7, 8, 11, 11)),
    ]
    assert found.photos[0].regions[1].outline.shape.area == pytest.approx(math.pi * 100, rel=0.001)
    assert (found.unsupported, found.formats) == ({"line": 1, "ignored area": 1}, {"a.json": "labelme"})
    assert [each.reason.partition(":")[0] for each in found.skipped] == ["a.json, shape 8", "a.json, shape 9"]
    assert ({"day", "crack"} < {*found.words}, "night" in found.words) == (True, False)


@pytest.mark.parametrize(
    ("file", "declared", "labelled"),
    [
        ("one/a.json", "stale.jpg", "one/a.jpg"),
        ("one/a copy.json", "..\\two\\a.jpg", "two/a.jpg"),
        ("labels/val/b.json", "b.jpg", "images/val/b.jpg"),
        ("labels/train/b.json", "b.jpg", None),
        ("three/b.json", "b.jpg", None),
        ("one/c.json", "../../outside.jpg", None),
    ],
)
def test_a_file_for_one_photo_finds_it_and_no_namesake(tmp_path, file, declared, labelled):
    (tmp_path / "outside.jpg").touch()
    data = labelme(("box", "rectangle", [[1, 1], [5, 5]], {}), path=declared)
    found = read(tmp_path / "in", {file: data}, ["one/a.jpg", "two/a.jpg", "images/val/b.jpg", "images/train/c.jpg"])
    assert [photo.name for photo in found.photos if photo.regions] == ([labelled] if labelled else [])
    assert found.missing == ([] if labelled else [declared])


def test_cvat(tmp_path):
    xml = """<annotations><image name="a.jpg" subset="val" width="200" height="100">
    <box label="turned" xtl="10" ytl="40" xbr="50" ybr="60" rotation="90"/>
    <ellipse label="egg" cx="100" cy="50" rx="30" ry="10" rotation="90"/>
    <mask label="step" rle="1, 2, 2, 1" left="5" top="6" width="3" height="2"/>
    <points label="eye" points="1,1"/><tag label="day"/>
    <box label="bad" xtl="10"/>
    </image><image name="gone.jpg"/></annotations>"""
    found = read(tmp_path, {"annotations.xml": xml}, ["images/train/a.jpg", "images/val/a.jpg"])
    expected = [("turned", False, (20, 30, 40, 70)), ("egg", False, (90, 20, 110, 80)), ("step", False, (6, 6, 8, 8))]
    assert (regions(found, 1), found.unsupported, found.missing) == (expected, {"point": 1}, ["gone.jpg"])
    assert "annotations.xml, line 6: It has no “ytl”." in reasons(found)
    assert "day" in found.photos[1].keywords


def test_xml_that_would_expand_or_is_cut_off_is_refused(tmp_path):
    entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
    files = {"bomb.xml": f'<!DOCTYPE a [<!ENTITY e0 "x">{entities}]><annotations>&e9;</annotations>'}
    files |= {"cut.xml": "<annotation>\n<object>", "deep.xml": "<annotation>" * 10_000, "other.xml": "<svg"}
    found = read(tmp_path, files)
    assert ([each.file for each in found.skipped], found.passed_over) == (list(files)[:3], ["other.xml"])
    assert "declares XML entities" in reasons(found)
    assert "cut.xml, line 2: not XML" in reasons(found)


def test_label_studio(tmp_path):
    def result(kind, **value):
        return {"type": kind, "from_name": "label", "original_width": 200, "original_height": 100, "value": value}

    # 80,000 bytes of 8 bits, in three runs whose lengths have 16 bits: ten rows of nothing, ten of paint, nothing.
    runs = [(8000, 0), (8000, 255), (64_000, 0)]
    bits = f"{80_000:032b}{7:05b}{'1111' * 4}" + "".join(f"100{n - 1:016b}{value:08b}" for n, value in runs)
    brush = np.packbits([int(bit) for bit in bits]).tolist()
    latest = [
        result("rectanglelabels", x=10, y=10, width=20, height=30, rectanglelabels=["box"]),
        result("rectanglelabels", x=50, y=10, width=20, height=30, rotation=90, rectanglelabels=["turned"]),
        result("polygon", points=[[0, 0], [50, 0], [0, 50]]) | {"id": "p"},
        result("labels", points=[[0, 0], [50, 0], [0, 50]], labels=["sail"]) | {"id": "p"},
        result("ellipselabels", x=50, y=50, radiusX=10, radiusY=10, ellipselabels=["egg"]),
        result("brushlabels", rle=brush, brushlabels=["band"]),
        result("keypointlabels", x=1, y=1, width=0.2, keypointlabels=["eye"]),
        result("choices", choices=["day"]),
    ]
    other = [result("choices", choices=["wrong"])]
    versions = [{"result": latest, "updated_at": "2"}, {"result": other, "updated_at": "1"}]
    versions.append({"result": other, "updated_at": "3", "was_cancelled": True})
    task = {"data": {"image": "/data/upload/3/0a1b2c3d-a%20b.jpg"}, "annotations": versions, "predictions": other}
    found = read(tmp_path, {"export.json": [task, {"data": {"image": "gone.jpg"}}]}, ["images/a b.jpg"])
    assert regions(found) == [
        ("box", True, (20, 10, 60, 40)),
        ("turned", False, (70, 10, 100, 50)),
        ("sail", False, (0, 0, 100, 50)),
        ("egg", False, (80, 40, 120, 60)),
        ("band", False, (0, 10, 200, 20)),
    ]
    assert (found.unsupported, found.missing) == ({"point": 1, "second annotation": 1}, ["gone.jpg"])
    assert ("day" in found.words, "wrong" in found.words) == (True, False)


def test_label_studios_short_form(tmp_path):
    box = {"x": 0, "y": 0, "width": 50, "height": 50, "rectanglelabels": ["box"]}
    task = {"image": "a.jpg", "annotation_id": 1, "label": [box | {"original_width": 200, "original_height": 100}]}
    assert regions(read(tmp_path, {"min.json": [task]})) == [("box", True, (0, 0, 100, 50))]


def test_via_in_both_forms_counts_once(tmp_path):
    shapes = [{"name": "rect", "x": 1, "y": 2, "width": 3, "height": 4}, {"name": "polyline"}]
    shapes.append({"name": "ellipse", "cx": 50, "cy": 50, "rx": 20, "ry": 10, "theta": math.pi / 2})
    attributes = {"kind": {"egg": True}, "quality": "good"}
    listed = [{"shape_attributes": shape, "region_attributes": attributes} for shape in shapes]
    rows = [",".join('"' + json.dumps(part).replace('"', '""') + '"' for part in each.values()) for each in listed]
    table = "filename,region_shape_attributes,region_attributes\n" + "".join(f"a.jpg,{row}\n" for row in rows)
    project = {"_via_img_metadata": {"a.jpg9": {"filename": "a.jpg", "regions": listed}}}
    with pytest.raises(AmbiguousColumnError, match="“kind” or “quality”"):
        read(tmp_path, {"via.json": project, "via.csv": table})
    for path in (tmp_path, tmp_path / "via.csv", tmp_path / "via.json"):
        found = read_collection(path, ReadOptions(keyword_column="Kind"))
        assert regions(found) == [("egg", True, (1, 2, 4, 6)), ("egg", False, (40, 30, 60, 70))]
        assert (found.shapes, found.unsupported) == ({"box": 1, "ellipse": 1}, {"line": 1})


@pytest.mark.parametrize(
    "classes",
    [{"data.yaml": "names: [no, sail]"}, {"data.yaml": "names:\n  0: no\n  1: sail"}, {"obj.names": "no\r\nsail\r\n"}],
)
def test_yolo(tmp_path, classes):
    lines = "0 .5 .5 .2 .4\n\n1 0 0 .5 0 0 .5\n1 .5 .5 .2 .4 .93\n7 .5 .5 .2 .4\n0 50 50 20 40\n0 .5 .5\n"
    files = {"val/labels/a.txt": lines, "README.txt": "1 photo", **classes}
    found = read(tmp_path, files, ["train/images/a.jpg", "val/images/a.jpg"])
    assert regions(found, 1) == [("no", True, (80, 30, 120, 70)), ("sail", False, (0, 0, 100, 50))]
    assert (found.unsupported, found.passed_over, regions(found)) == ({"prediction": 1}, ["README.txt"], [])
    causes = ["line 5: There is no class 7", "line 6: Coordinates are fractions", "line 7: A line is"]
    assert all(cause in each.reason for cause, each in zip(causes, found.skipped, strict=True))


def test_yolo_without_class_names_says_so(tmp_path):
    assert "what its class numbers mean" in reasons(read(tmp_path, {"a.txt": "0 .5 .5 .2 .4"}))
    with pytest.raises(FormatError, match="class numbers"):
        read_collection(tmp_path / "a.txt")


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_a_voc_mask_takes_the_place_of_its_box(tmp_path, mode):
    def box(word, *corners):
        sides = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>".format(*corners)
        return f"<object><name>{word}</name><bndbox>{sides}</bndbox></object>"

    def mask(value, colour):
        image = Image.new(mode, (200, 100))
        image.paste(255 if mode == "L" else (224, 224, 192), (9, 9, 51, 51))
        image.paste(value if mode == "L" else colour, (10, 10, 50, 50))
        return encode(image, "PNG")

    source = "<source><database>The VOC2007 Database</database></source>"
    files = {
        "Annotations/a.xml": f"<annotation>{source}{box('cat', 10, 10, 51, 51)}{box('dog', 1, 1, 9, 9)}</annotation>",
        "SegmentationClass/a.png": mask(8, (64, 0, 0)),
        "SegmentationObject/a.png": mask(1, (128, 0, 0)),
    }
    for found in (read(tmp_path, files, ["JPEGImages/a.jpg"]), read_collection(tmp_path / "Annotations/a.xml")):
        assert regions(found) == [("dog", True, (0, 0, 9, 9)), ("cat", False, (10, 10, 50, 50))]
        assert (len(found.photos), found.skipped, found.passed_over) == (1, [], [])


def test_a_report_quotes_no_character_that_a_database_refuses(tmp_path):
    found = read(tmp_path, {"a.json": labelme(("cat", "a\0\ud800", [], {})), "c.json": labelme(path="c\0\ud800.jpg")})
    assert (found.unsupported, found.missing, found.skipped[0].file) == ({"a??": 1}, ["c??.jpg"], "c??.jpg")


def test_tags_past_the_limit_are_reported(tmp_path):
    found = read(tmp_path, {"a.json": labelme() | {"flags": dict.fromkeys(range(1001), True)}})
    assert (len(found.words), reasons(found)) == (1000, "a.json, flag “1000”: A file gives a photo at most 1,000 tags.")


def test_a_label_maps_spoilt_line_is_not_taken_for_a_class(tmp_path):
    mask = encode(Image.new("L", (200, 100), 1), "PNG")
    found = read(tmp_path, {"labelmap.txt": "background:0,0,0::\ncat:128;0;0::", "SegmentationClass/a.png": mask})
    assert (found.words, "“cat:128;0;0::” is not of the form" in reasons(found)) == ([], True)
