"""COCO instances: polygons, boxes and both forms of run-length mask."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from shapely.affinity import rotate

from annotation.formats.finder import Finder, why_not
from annotation.formats.records import Collection, FormatError, PhotoRecord, RegionRecord, Skipped
from annotation.formats.rle import read_rle
from annotation.formats.text import read_text
from annotation.lexicon.words import BadWordError, clean_word
from annotation.regions.answers import Outline
from annotation.regions.geometry import BadGeometryError, Shape, parse
from annotation.regions.masks import MAX_CORNERS
from indexing.errors import AnnorError
from indexing.photos.files import printable

Entry = dict[str, Any]
Frame = tuple[int, int] | None


def read_coco(file: Path, root: Path, found: Collection) -> set[str] | None:
    name = printable(file.relative_to(root))
    if (data := _load(file, name)) is None:
        return None
    images, categories = _by_id(data, "images", name), _by_id(data, "categories", name)
    photos, source = _find_photos(images, file, root, found), file.resolve()
    for number, entry in enumerate(_entries(data, "annotations", name), 1):
        where = f"{name}, annotation {_id(entry['id']) if 'id' in entry else f'number {number}'}"
        image = _id(entry.get("image_id"))
        if image not in images:
            found.skipped.append(Skipped(name, f"{where}: there is no image with the id {image}."))
        elif photo := photos.get(image):
            try:
                word = _word(categories, _id(entry.get("category_id")))
                if word not in photo.keywords:
                    photo.keywords.append(word)
                shape, box, frame = _geometry(entry, _frame(images[image].get("width"), images[image].get("height")))
                photo.regions.append(RegionRecord(Outline(word, shape, box), source, where, frame))
            except AnnorError as error:
                found.skipped.append(Skipped(photo.name, f"{where}: {error}"))
    return {photo.name for photo in photos.values()}


def _load(file: Path, name: str) -> Entry | None:
    text = read_text(file)
    if not (re.search(r'"images"\s*:', text) and re.search(r'"(file_name|category_id|categories)"\s*:', text)):
        return None
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        raise FormatError(f"{name}, line {error.lineno}, column {error.colno}: not JSON ({error.msg}).") from error
    except (RecursionError, ValueError) as error:
        raise FormatError(f"{name} is nested too deeply, or has a number that is too long.") from error
    if not isinstance(data, dict) or "images" not in data:
        return None
    # COCO's caption files have images too, and annotations with no category.
    return None if '"caption"' in text and '"category_id"' not in text else data


def _entries(data: Entry, key: str, name: str) -> list[Entry]:
    entries = data.get(key) or []
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise FormatError(f"{name}: “{key}” must be a list of objects.")
    return entries


def _by_id(data: Entry, key: str, name: str) -> dict[str, Entry]:
    found: dict[str, Entry] = {}
    for entry in _entries(data, key, name):
        if entry.get("id") is None:
            raise FormatError(f"{name}: one of the “{key}” has no id.")
        if found.setdefault(_id(entry["id"]), entry) != entry:
            raise FormatError(f"{name}: two different “{key}” have the id {_id(entry['id'])}.")
    return found


def _id(value: Any) -> str:
    """Tools write the same id as 7, 7.0 and "7"."""
    return str(value).strip().removesuffix(".0")


def _find_photos(images: dict[str, Entry], file: Path, root: Path, found: Collection) -> dict[str, PhotoRecord]:
    # Splits reuse names, so look first in the folder that the file is named for, then beside it, then above.
    folders = [folder for folder in file.parents if folder.is_relative_to(root)]
    split = file.stem.rpartition("_")[2]
    folders = [*(each for above in folders[:2] for each in (above / split, above / "images" / split)), *folders]
    finders = [
        Finder([photo for photo in found.photos if photo.path.is_relative_to(folder)], folder)
        for folder in folders
        if folder.is_dir()
    ]
    names = {image: str(entry.get("file_name") or "").strip() for image, entry in images.items()}
    matches = {
        image: next(filter(None, (finder.find(name) for finder in finders)), []) if name else []
        for image, name in names.items()
    }
    claims = Counter(name for name, _ in {(one[0].name, names[image]) for image, one in matches.items() if one})
    photos = {}
    for image, name in names.items():
        cause = why_not(name, matches[image])
        if len(matches[image]) == 1:
            photo = matches[image][0]
            # `a/1.jpg` and `b/1.jpg` must not both land on the one `1.jpg` that is there.
            if claims[photo.name] == 1 or f"/{photo.name}".endswith(f"/{name}"):
                photos[image] = photo
                continue
            cause = f"another image could also be {photo.name}"
        where = f"{printable(file.relative_to(root))}, image {image}"
        found.skipped.append(Skipped(name or where, f"{where}: {cause}."))
    return photos


def _word(categories: dict[str, Entry], category: str) -> str:
    name = categories.get(category, {}).get("name")
    if not isinstance(name, str | int):
        raise BadWordError(f"There is no named category with the id {category}.")
    return clean_word(str(name))


def _geometry(entry: Entry, frame: Frame) -> tuple[Shape, bool, Frame]:
    """The shape, whether it is a box, and the size of the photo that it was drawn on."""
    segmentation = entry.get("segmentation")
    if isinstance(segmentation, dict) and segmentation:
        size = segmentation.get("size")
        if not (frame := _frame(*size[::-1]) if isinstance(size, list) and len(size) == 2 else None):
            raise BadGeometryError("The mask's “size” must be [height, width].")
        return read_rle(segmentation.get("counts"), *frame), False, frame
    if segmentation and segmentation != [[]]:
        nested = isinstance(segmentation, list) and isinstance(segmentation[0], list)
        rings = [_points(each) for each in (segmentation if nested else [segmentation])]
        # COCO's own files have stray parts of one or two points beside sound ones.
        rings = [ring for ring in rings if len({*ring}) > 2] or rings
        return parse({"type": "MultiPolygon", "coordinates": [[ring] for ring in rings]}, MAX_CORNERS), False, frame
    corners = _points(entry.get("bbox") or [])
    if len(corners) != 2 or min(corners[1]) <= 0:
        raise BadGeometryError("It has no segmentation, and no “bbox” of [x, y, width, height] with an area.")
    (x, y), (width, height) = corners
    ring = [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
    shape = parse({"type": "Polygon", "coordinates": [ring]})
    # CVAT writes a turned box as an upright one, and its angle.
    angle = entry["attributes"].get("rotation") if isinstance(entry.get("attributes"), dict) else None
    if isinstance(angle, int | float) and 0 < abs(angle) < 360:
        return rotate(shape, angle), False, frame
    return shape, True, frame


def _points(flat: Any) -> list[tuple[float, float]]:
    try:
        numbers = [float(each) for each in (flat if isinstance(flat, list) else [None])]  # type: ignore[arg-type]
        return list(zip(numbers[::2], numbers[1::2], strict=True))
    except (TypeError, ValueError, OverflowError):
        raise BadGeometryError("Coordinates must be a list of numbers, in pairs.") from None


def _frame(width: Any, height: Any) -> Frame:
    """None where the file leaves the size out, or gives zeros."""
    try:
        size = round(float(width)), round(float(height))
    except (TypeError, ValueError, OverflowError):
        return None
    return size if min(size) > 0 else None
