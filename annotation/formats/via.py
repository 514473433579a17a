"""The VGG Image Annotator, versions 1 and 2: exports as JSON or CSV, and saved projects."""

import json
import math
from collections.abc import Iterator
from typing import Any

from annotation.formats import figures
from annotation.formats.cells import text_rows
from annotation.formats.figures import Figure
from annotation.formats.headings import is_keywords, plain
from annotation.formats.label_file import LabelFile
from annotation.formats.records import AmbiguousColumnError, FormatError

Entry = dict[str, Any]
# A photo's name, its own attributes, and each region with its place in the file.
Listed = tuple[str, Entry, list[tuple[str, Any]]]


def read_via_json(file: LabelFile) -> bool:
    if not (file.mentions('"regions"') and file.mentions('"filename"')):
        return False
    entries = file.json.get("_via_img_metadata", file.json) if isinstance(file.json, dict) else file.json
    entries = list(entries.values()) if isinstance(entries, dict) else entries
    if not isinstance(entries, list) or not all(isinstance(each, dict) and "filename" in each for each in entries):
        return False
    listed = []
    for entry in entries:
        name, regions = str(entry["filename"]).strip(), entry.get("regions") or []
        regions = regions.values() if isinstance(regions, dict) else regions
        places = [(f"{name}, region {number}", region) for number, region in enumerate(regions, 1)]
        listed.append((name, entry.get("file_attributes") or {}, places))
    _read(file, listed)
    return True


def read_via_csv(file: LabelFile) -> bool:
    if "regionshapeattributes" not in plain(file.text[:10_000]):
        return False
    for delimiter in ",;\t":
        rows = text_rows(file.text, delimiter)
        header = next((row for row in rows if "regionshapeattributes" in map(plain, row.cells)), None)
        if header:
            break
    else:
        return False
    names = [plain(cell) for cell in header.cells]
    photos: dict[str, Listed] = {}
    for row in filter(lambda row: any(row.cells) or row.error, rows):
        cells = dict(zip(names, row.cells, strict=False))
        name = cells.get("filename", "")
        try:
            own, shape, attributes = (
                json.loads(cells.get(key) or "{}")
                for key in ("fileattributes", "regionshapeattributes", "regionattributes")
            )
        except (ValueError, RecursionError):
            row = row._replace(error="its attributes are not JSON")
        if row.error:
            file.skip(name or file.name, f"{file.name}, line {row.line}: {row.error}.")
            continue
        regions = photos.setdefault(name, (name, own, []))[2]
        if shape:
            regions.append((f"line {row.line}", {"shape_attributes": shape, "region_attributes": attributes}))
    _read(file, list(photos.values()))
    return True


def _read(file: LabelFile, listed: list[Listed]) -> None:
    key = _label_key(file, [region for _, _, regions in listed for _, region in regions])
    matches = file.find_all(name for name, _, _ in listed)
    for name, attributes, regions in listed:
        if not (photo := file.photo(name, matches[name])):
            continue
        with file.at(photo, name):
            for heading in filter(is_keywords, attributes):
                for label in _labels(attributes[heading]):
                    file.tag(label)
        for place, region in regions:
            with file.at(photo, place):
                words = [*map(file.tag, [*_labels((region.get("region_attributes") or {}).get(key))] or [""])]
                figure = _figure(region["shape_attributes"])
                for word in words:
                    file.draw(word, figure)


def _label_key(file: LabelFile, regions: list[Any]) -> str:
    """People name their own attributes, so which one is the label may have to be asked."""
    attributes = (region.get("region_attributes") for region in regions if isinstance(region, dict))
    keys = list({key: None for each in attributes if isinstance(each, dict) for key in each if each[key] != ""})
    if regions and not keys:
        raise FormatError(f"{file.name}: its regions have no attributes, so nothing says what they show.")
    wanted = plain(file.reading.options.keyword_column or "")
    if wanted and (chosen := [key for key in keys if plain(key) == wanted]):
        file.reading.column_found = True
        return chosen[0]
    keys = [key for key in keys if is_keywords(key)] or [key for key in keys if plain(key) == "name"] or keys
    if len(keys) > 1:
        choices = " or ".join(f"“{key}”" for key in keys)
        raise AmbiguousColumnError(f"{file.name}: the regions' labels could be {choices}.", keys)
    return keys[0] if keys else ""


def _labels(value: Any) -> Iterator[Any]:
    """Check boxes are saved as an object."""
    if isinstance(value, dict):
        yield from (label for label, ticked in value.items() if ticked)
    elif value not in (None, ""):
        yield value


def _figure(shape: Entry) -> Figure:
    kind = str(shape["name"]).strip().lower()
    if kind == "polygon":
        return figures.polygon_of(list(zip(shape["all_points_x"], shape["all_points_y"], strict=True)))
    if kind == "rect":
        x, y, width, height = (float(shape[key]) for key in ("x", "y", "width", "height"))
        return figures.box(x, y, x + width, y + height)
    if kind in ("circle", "ellipse"):
        keys = ("cx", "cy", "r", "r") if kind == "circle" else ("cx", "cy", "rx", "ry")
        x, y, x_radius, y_radius = (float(shape[key]) for key in keys)
        return figures.ellipse(x, y, x_radius, y_radius, math.degrees(float(shape.get("theta") or 0)), kind)
    return Figure(kind)
