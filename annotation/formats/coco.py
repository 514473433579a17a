"""COCO instances: polygons, boxes and both forms of run-length mask."""

import json
import marshal
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import shapely

from annotation.formats import figures
from annotation.formats.figures import Figure
from annotation.formats.label_file import SUGGESTED, LabelFile, frame_of
from annotation.formats.records import FormatError, PhotoRecord, Size
from annotation.formats.rings import has_holes, part_rings
from annotation.formats.rle import read_rle, write_rle
from annotation.formats.runs import column_runs
from annotation.formats.writing import Export, size_of
from annotation.lexicon.words import BadWordError
from annotation.regions.geometry import BadGeometryError

Entry = dict[str, Any]

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def read_coco(file: LabelFile) -> bool:
    if not (re.search(r'"images"\s*:', file.text) and file.mentions('"file_name"', '"category_id"', '"categories"')):
        return False
    # COCO's caption files have images too, and annotations with no category.
    if not file.mentions('"category_id"') and file.mentions('"caption"'):
        return False
    if not isinstance(data := file.parse_json(_packed), dict) or "images" not in data:
        return False
    del file.text
    images, categories = _by_id(file, data, "images"), _by_id(file, data, "categories")
    names = {image: str(entry.get("file_name") or "").strip() for image, entry in images.items()}
    matches = file.find_all(names.values())
    photos = {image: file.photo(name, matches[name], f"image {image}") for image, name in names.items()}
    frames = {image: frame_of(entry.get("width"), entry.get("height")) for image, entry in images.items()}
    for number, entry in enumerate(_entries(file, data, "annotations"), 1):
        file.reading.build_regions()
        place = f"annotation {_id(entry['id'])}" if "id" in entry else f"annotation number {number}"
        image = _id(entry.get("image_id"))
        if image not in images:
            file.skip(file.name, f"{file.name}, {place}: there is no image with the id {image}.")
        elif photo := photos[image]:
            with file.at(photo, place):
                attributes = entry["attributes"] if isinstance(entry.get("attributes"), dict) else {}
                if SUGGESTED in attributes:
                    file.leave_out("suggestion")
                else:
                    word = file.tag(_label(categories, _id(entry.get("category_id"))))
                    file.draw(word, *_figure(entry, attributes, frames[image]))
    return True


def write_coco(photos: Iterable[PhotoRecord], export: Export) -> None:
    images: list[Entry] = []
    categories: dict[str, int] = {}
    count = 0
    with export.path("instances.json").open("w", encoding="utf-8") as out:
        out.write('{"info":{"description":"Exported from Annor"},"licenses":[],"annotations":[\n')
        for image, photo in enumerate(photos, 1):
            width, height = size_of(photo)
            images.append({"id": image, "file_name": photo.name, "width": width, "height": height})
            for word, entry in _annotations(photo):
                count += 1
                ids = {"id": count, "image_id": image, "category_id": categories.setdefault(word, len(categories) + 1)}
                out.write(("" if count == 1 else ",\n") + _encode(ids | entry))
        listed = [{"id": number, "name": word, "supercategory": ""} for word, number in categories.items()]
        out.write(f'\n],"images":{_encode(images)},"categories":{_encode(listed)}}}\n')


def _packed(entry: Entry) -> Entry | bytes:
    """An annotation waits for its turn as bytes, in a quarter of the memory that its objects would take."""
    if "image_id" not in entry or "category_id" not in entry:
        return entry
    # A copy of the exact size lies in Python's own pools, where the regions can later take its place.
    return bytes(memoryview(marshal.dumps(entry)))


def _entries(file: LabelFile, data: Entry, key: str) -> Iterator[Entry]:
    entries = data.get(key) or []
    if not isinstance(entries, list) or not {*map(type, entries)} <= {dict, bytes}:
        raise FormatError(f"{file.name}: “{key}” must be a list of objects.")
    entries.reverse()
    while entries:
        entry = entries.pop()  # The regions take over the entries' memory as they go.
        yield marshal.loads(entry) if isinstance(entry, bytes) else entry


def _by_id(file: LabelFile, data: Entry, key: str) -> dict[str, Entry]:
    found: dict[str, Entry] = {}
    for entry in _entries(file, data, key):
        if entry.get("id") is None:
            raise FormatError(f"{file.name}: one of the “{key}” has no id.")
        if found.setdefault(_id(entry["id"]), entry) != entry:
            raise FormatError(f"{file.name}: two different “{key}” have the id {_id(entry['id'])}.")
    return found


def _id(value: Any) -> str:
    """Tools write the same id as 7, 7.0 and "7"."""
    return str(value).strip().removesuffix(".0")


def _label(categories: dict[str, Entry], category: str) -> str | int:
    name = categories.get(category, {}).get("name")
    if not isinstance(name, str | int):
        raise BadWordError(f"There is no named category with the id {category}.")
    return name


def _figure(entry: Entry, attributes: Entry, frame: Size | None) -> tuple[Figure, Size | None]:
    """With the size of the photo that it was drawn on."""
    segmentation = entry.get("segmentation")
    if isinstance(segmentation, dict) and segmentation:
        size = segmentation.get("size")
        if not (frame := frame_of(*size[::-1]) if isinstance(size, list) and len(size) == 2 else None):
            raise BadGeometryError("The mask's “size” must be [height, width].")
        return Figure("mask", shape=read_rle(segmentation.get("counts"), *frame)), frame
    if segmentation and segmentation != [[]]:
        nested = isinstance(segmentation, list) and isinstance(segmentation[0], list)
        figure = figures.polygon(*(segmentation if nested else [segmentation]))
        return figures.box_if_upright(figure) if attributes.get("box") is True else figure, frame
    bbox = [*map(float, entry.get("bbox") or [])]
    if len(bbox) != 4 or min(bbox[2:]) <= 0:
        if entry.get("keypoints"):
            return Figure("point"), frame
        raise BadGeometryError("It has no segmentation, and no “bbox” of [x, y, width, height] with an area.")
    x, y, width, height = bbox
    # CVAT writes a turned box as an upright one, and its angle.
    return figures.box(x, y, x + width, y + height, float(attributes.get("rotation") or 0)), frame


def _annotations(photo: PhotoRecord) -> Iterator[tuple[str, Entry]]:
    shapes = [region.outline.shape for region in photo.regions]
    if not shapes:
        return
    masks = _masks(shapes, size_of(photo))
    measures = zip(shapely.bounds(shapes).tolist(), shapely.area(shapes).tolist(), strict=True)
    for index, (region, ((left, top, right, bottom), area)) in enumerate(zip(photo.regions, measures, strict=True)):
        entry = {
            "segmentation": masks.get(index) or [ring.ravel().tolist() for ring in part_rings(shapes[index])],
            "bbox": [left, top, round(right - left, 6), round(bottom - top, 6)],
            "area": round(area, 2),
            "iscrowd": 0,
        }
        attributes: Entry = {"box": True} if region.outline.box else {}
        if region.score is not None:
            entry["score"] = attributes[SUGGESTED] = float(region.score)
        yield region.outline.word, entry | {"attributes": attributes} if attributes else entry


def _masks(shapes: list[Any], size: Size) -> dict[int, Entry]:
    """For the shapes with holes, which COCO's readers would fill if they were polygons."""
    holed = [index for index, shape in enumerate(shapes) if has_holes(shape)]
    if not holed:
        return {}
    width, height = size
    owners, starts, ends = column_runs([shapes[index] for index in holed], width, height)
    cuts = np.searchsorted(owners, range(len(holed) + 1))
    return {
        index: {"size": [height, width], "counts": write_rle(starts[first:last], ends[first:last], width * height)}
        for index, first, last in zip(holed, cuts[:-1], cuts[1:], strict=True)
        if last > first
    }
