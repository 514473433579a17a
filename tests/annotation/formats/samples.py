"""Small, sound files of every format that is read, with every kind of shape that each has."""

import base64
import csv
import io
import json
from datetime import datetime

import numpy as np
import openpyxl
import shapely
from PIL import Image

from annotation.formats.records import Details, PhotoRecord, RegionRecord
from annotation.formats.registry import WRITERS, write_collection
from annotation.regions.answers import Outline
from tests.mutations import unzipped, zipped
from tests.photos import encode

SIZE = (64, 48)
PHOTO = encode(Image.new("L", SIZE))
OUTLINES = [
    Outline("ring", shapely.box(4, 4, 40, 40) - shapely.box(10, 10, 30, 30)),
    Outline("pair", shapely.Polygon([(44, 2), (62, 4), (50, 20.5)]) | shapely.box(44, 30, 50, 40)),
    Outline("crate", shapely.box(1, 2, 20, 30), True),
]
DETAILS = Details("Harbour", "At dawn", "A-1", "CC0", datetime(1931, 2, 3, 4, 5, 6))


def write_samples(root):
    """A folder for each: what every writer writes, and what only other tools do."""
    for name, files in _by_other_tools().items():
        for file, content in {"a.jpg": PHOTO, "b.jpg": PHOTO, **files}.items():
            (path := root / name / file).parent.mkdir(parents=True, exist_ok=True)
            text = content if isinstance(content, str | bytes) else json.dumps(content)
            path.write_bytes(text.encode() if isinstance(text, str) else text)
    regions = [RegionRecord(each) for each in OUTLINES]
    photo = PhotoRecord(path.with_name("a.jpg"), "a.jpg", ["day"], regions, DETAILS, SIZE, ["sun"], {"sea": 0.5})
    for kind, writer in WRITERS.items():
        write_collection([photo], kind, root / kind)
        if writer.table:
            (root / kind / "keywords.csv").unlink()


def table(rows):
    csv.writer(file := io.StringIO()).writerows(rows)
    return file.getvalue()


def workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return zipped({name: part for name, part in unzipped(file.getvalue()).items() if not name.startswith("docProps")})


def _by_other_tools():
    dated = [["Survey"], ["File", "Keywords", "Date"], ["a.jpg", "sky;sun", "23/04/2020"], ["b.jpg", '["a;b"]', 1999]]
    return {
        "other coco": {"a.json": _coco()},
        "other labelme": {"a.json": _labelme()},
        "other cvat": {"annotations.xml": _CVAT},
        "other voc": {"Annotations/a.xml": _VOC, "labelmap.txt": "background:0,0,0::\ncat:128,0,0::\n"} | _masks(),
        "other yolo": {"a.txt": "0 .5 .5 .2 .4\n1 0 0 .5 0 0 .5\n", "data.yaml": "names: [no, sail]\n"},
        "label studio": {"tasks.json": _label_studio()},
        "via": _via(),
        "other tables": {
            "dated.csv": table(dated),
            "long.tsv": "file\tlabel\tpresent\na.jpg\tsky\t1\nb.jpg\tsun\t0\n",
            "wide.csv": "file;sky;sun\na.jpg;1;0\nb.jpg;x;\n",
            "keywords.txt": "a.jpg,sky\n",
        },
        "workbook": {"keywords.xlsx": workbook([*dated, ["b.jpg", 7, datetime(2020, 1, 2)]])},
    }


def _coco():
    shapes = [
        {"segmentation": {"size": [48, 64], "counts": [100, 60, 5, 7, 2900]}},
        {"bbox": [5, 5, 20, 10], "attributes": {"rotation": 30}},
        {"keypoints": [1, 1, 2]},
    ]
    return {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 64, "height": 48}],
        "categories": [{"id": 0, "name": "cat"}],
        "annotations": [{"image_id": 1, "category_id": 0} | each for each in shapes],
    }


def _labelme():
    mask = base64.b64encode(encode(Image.new("L", (4, 3), 1), "PNG")).decode()
    shapes = [{"shape_type": kind, "mask": mask} for kind in ("circle", "mask", "line")]
    return {"imagePath": "a.jpg", "shapes": [{"label": "cat", "points": [[20, 20], [24, 23]]} | s for s in shapes]}


def _masks():
    mask = Image.new("L", SIZE)
    mask.paste(1, (10, 10, 40, 40))
    names = ("SegmentationClass/a.png", "SegmentationObject/a.png", "SegmentationClass/b.png")
    return dict.fromkeys(names, encode(mask, "PNG"))


def _label_studio():
    bits = f"{12_288:032b}{7:05b}{'1111' * 4}" + "".join(f"100{6143:016b}{value:08b}" for value in (255, 0))
    values = [
        {"x": 30, "y": 10, "width": 20, "height": 30, "rotation": 20, "rectanglelabels": ["crate"]},
        {"points": [[0, 0], [50, 0], [0, 50]], "polygonlabels": ["sail"]},
        {"x": 50, "y": 50, "radiusX": 10, "radiusY": 10, "ellipselabels": ["egg"]},
        {"rle": np.packbits([int(bit) for bit in bits]).tolist(), "brushlabels": ["band"]},
        {"choices": ["day"], "taxonomy": [["place", "port"]]},
    ]
    frame = {"original_width": 64, "original_height": 48}
    versions = [{"result": [{"from_name": "label", "value": value} | frame for value in part]} for part in ([], values)]
    short = {"image": "b.jpg", "annotation_id": 1, "choice": "day", "label": [values[0] | frame]}
    return [{"data": {"image": "/data/upload/3/0a1b2c3d-a.jpg"}, "annotations": versions}, short]


def _via():
    shapes = [
        {"name": "rect", "x": 1, "y": 2, "width": 3, "height": 4},
        {"name": "polygon", "all_points_x": [0, 9, 0], "all_points_y": [0, 0, 9]},
        {"name": "ellipse", "cx": 30, "cy": 20, "rx": 20, "ry": 10, "theta": 1},
    ]
    regions = [{"shape_attributes": shape, "region_attributes": {"kind": {"egg": True}}} for shape in shapes]
    rows = [["b.jpg", *map(json.dumps, each.values())] for each in regions]
    return {
        "via.json": {"a.jpg9": {"filename": "a.jpg", "regions": regions, "file_attributes": {"tags": "day"}}},
        "via.csv": table([["filename", "region_shape_attributes", "region_attributes"], *rows]),
    }


_CVAT = """<annotations><image name="a.jpg" width="64" height="48">
<box label="turned" xtl="10" ytl="20" xbr="30" ybr="30" rotation="90"/>
<ellipse label="egg" cx="30" cy="20" rx="15" ry="10" rotation="90"/>
<mask label="step" rle="1, 2, 2, 1" left="5" top="6" width="3" height="2" group_id="1"/>
<polygon label="step" points="0,0;9,9;9,0;0,9" group_id="1"/><points label="eye" points="1,1"/>
</image></annotations>"""
_VOC = """<annotation><filename>a.jpg</filename><source><database>VOC2007</database></source>
<object><name>cat</name><bndbox><xmin>10</xmin><ymin>10</ymin><xmax>41</xmax><ymax>41</ymax></bndbox></object>
</annotation>"""
