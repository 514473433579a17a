"""labelme: a JSON file beside each photo. Shapes with the same label and `group_id` are one object."""

import base64
import io
import json
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from PIL import Image

from annotation.formats import figures
from annotation.formats.figures import Figure
from annotation.formats.label_file import SUGGESTED, LabelFile, frame_of
from annotation.formats.records import PhotoRecord, RegionRecord
from annotation.formats.rings import part_rings
from annotation.formats.writing import Export, size_of, stem_of
from indexing.photos.decode import explaining


def read_labelme(file: LabelFile) -> bool:
    if not (file.mentions('"shapes"') and file.mentions('"imagePath"', '"shape_type"')):
        return False
    if not isinstance(data := file.json, dict) or "shapes" not in data:
        return False
    if photo := file.own_photo(str(data.get("imagePath") or "")):
        frame = frame_of(data.get("imageWidth"), data.get("imageHeight"))
        for flag in [flag for flag, ticked in (data.get("flags") or {}).items() if ticked]:
            with file.at(photo, f"flag “{flag[:40]}”"):
                file.tag(flag)
        for number, shape in enumerate(data["shapes"] or [], 1):
            with file.at(photo, f"shape {number}"):
                if (shape.get("flags") or {}).get(SUGGESTED):
                    file.leave_out("suggestion")
                else:
                    file.draw(file.tag(shape.get("label")), _figure(shape), frame, shape.get("group_id"))
    return True


def write_labelme(photos: Iterable[PhotoRecord], export: Export) -> None:
    for photo in photos:
        width, height = size_of(photo)
        flags = dict.fromkeys(photo.absent, False) | dict.fromkeys(photo.undrawn, True)
        data = {
            "version": "5.4.1",
            "flags": flags,
            "shapes": [shape for number, region in enumerate(photo.regions, 1) for shape in _shapes(region, number)],
            "imagePath": photo.name.rpartition("/")[2],
            "imageData": None,
            "imageHeight": height,
            "imageWidth": width,
        }
        export.save(f"{stem_of(photo)}.json", json.dumps(data, ensure_ascii=False, check_circular=False))


def _figure(shape: dict[str, Any]) -> Figure:
    kind, points = str(shape.get("shape_type") or "polygon").strip().lower(), shape["points"]
    if kind in ("polygon", "oriented_rectangle", "rotation"):
        return figures.polygon_of(points)
    if kind not in ("rectangle", "circle", "mask"):
        return Figure(kind)
    xs, ys = [float(x) for x, _ in points], [float(y) for _, y in points]
    if kind == "rectangle":  # Some of labelme's offshoots give all four corners.
        return figures.box(min(xs), min(ys), max(xs), max(ys))
    if kind == "circle":
        radius = math.hypot(xs[1] - xs[0], ys[1] - ys[0])
        return figures.ellipse(xs[0], ys[0], radius, radius, kind="circle")
    with explaining():
        image = Image.open(io.BytesIO(base64.b64decode(shape["mask"])), formats=["PNG"])
        return figures.mask(np.asarray(image.convert("L")) > 0, int(min(xs)), int(min(ys)))


def _shapes(region: RegionRecord, number: int) -> Iterator[dict[str, Any]]:
    outline = region.outline
    if outline.box:
        left, top, right, bottom = outline.shape.bounds
        parts = [[[left, top], [right, bottom]]]
    else:
        parts = [ring.tolist() for ring in part_rings(outline.shape)]
    for points in parts:
        yield {
            "label": outline.word,
            "points": points,
            "group_id": number if len(parts) > 1 else None,
            "description": "" if region.score is None else f"Suggested by Annor, with a score of {region.score:.3f}",
            "shape_type": "rectangle" if outline.box else "polygon",
            "flags": {} if region.score is None else {SUGGESTED: True},
        }
