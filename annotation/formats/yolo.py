"""YOLO: a text file for each photo, with a class number and a box or polygon a line, in fractions of its size."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle

import numpy as np
import yaml

from annotation.formats import figures
from annotation.formats.label_file import LabelFile
from annotation.formats.reading import Reading
from annotation.formats.records import FormatError, PhotoRecord, RegionRecord, Size
from annotation.formats.rings import one_ring
from annotation.formats.text import read_text
from annotation.formats.writing import Export, size_of, stem_of
from annotation.lexicon.words import BadWordError
from annotation.regions.geometry import BadGeometryError

CLASS_ENDINGS = (".yaml", ".yml", ".names", ".labels")

_CLASS_LISTS = ("classes.txt", "labels.txt", "class_names.txt")
_MAX_CLASS_BYTES = 2_000_000
_SUGGESTIONS = "suggestions"
_LINE = re.compile(r"^[ \t]*\d+(\.0*)?([ \t]+-?[\d.][\d.e+-]*){4}", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class _Classes:
    """With `poses`, a line is a box and then its keypoints."""

    names: dict[int, str]
    poses: bool = False


def read_yolo(file: LabelFile) -> bool:
    matches = file.reading.finder.own(file.name)
    try:
        text = file.text
    except FormatError:
        return False  # Notes, in some other encoding.
    # Beside a photo and a list of classes, a file may be empty, or begin with a mistake.
    has_shapes = _LINE.search(text[:10_000])
    if not has_shapes and (is_class_list(file.name) or not matches):
        return False
    classes = file.reading.nearest(file.name, _load_classes)
    if not has_shapes and not classes:
        return False
    if _SUGGESTIONS in file.name.split("/")[:-1] and all(len(line.split()) % 2 == 0 for line in text.splitlines()):
        return True  # Our own, where every line ends in a score.
    if not classes:
        raise FormatError(f"{file.name}: no data.yaml, classes.txt or obj.names says what its class numbers mean.")
    if photo := file.photo(file.path.stem, matches):
        for number, line in enumerate(text.splitlines(), 1):
            if (fields := line.split()) and not fields[0].startswith("#"):
                with file.at(photo, f"line {number}"):
                    _read_line(file, fields[:5] if classes.poses else fields, classes, file.reading.size(photo))
    return True


def write_yolo(photos: Iterable[PhotoRecord], export: Export) -> None:
    classes: dict[str, int] = {}
    # Trainers take a set as all boxes or all polygons, and which it is may show only at the last photo.
    undecided: list[tuple[str, list[RegionRecord], Size]] = []
    polygons = False

    def flush() -> None:
        for name, regions, size in undecided:
            export.save(name, "".join(_line(each, classes[each.outline.word], size, polygons) for each in regions))
        undecided.clear()

    for photo in photos:
        for region in photo.regions:
            classes.setdefault(region.outline.word, len(classes))
            polygons = polygons or not region.outline.box
        stem, size = stem_of(photo), size_of(photo)
        # Ultralytics looks where the last "images" of the path is "labels".
        labels = "/labels/".join(f"/{stem}".rsplit("/images/", 1)).lstrip("/")
        undecided.append((f"{labels}.txt", [each for each in photo.regions if each.score is None], size))
        if suggested := [each for each in photo.regions if each.score is not None]:
            undecided.append((f"{_SUGGESTIONS}/{stem.removeprefix('images/')}.txt", suggested, size))
        if polygons:
            flush()
    flush()
    export.save("classes.txt", "".join(f"{word}\n" for word in classes))
    settings = {"train": "images", "val": "images", "nc": len(classes), "names": dict(enumerate(classes))}
    export.save("data.yaml", yaml.safe_dump(settings, allow_unicode=True, sort_keys=False))


def _read_line(file: LabelFile, fields: list[str], classes: _Classes, size: Size) -> None:
    try:
        number, *values = map(float, fields)
    except ValueError:
        raise BadGeometryError("A line holds only numbers, with spaces between them and a decimal point.") from None
    if len(values) < 4:
        raise BadGeometryError("A line is a class, then a box of four numbers or a polygon of six or more.")
    if len(values) % 2:
        if not 0 <= values[-1] <= 1:
            raise BadGeometryError("Coordinates must be a list of numbers, in pairs.")
        file.leave_out("prediction")  # The last number is a model's confidence.
        return
    if number not in classes.names:
        raise BadWordError(f"There is no class {fields[0]} among the {len(classes.names)} that are named.")
    word = file.tag(classes.names[int(number)])
    if max(values) > 2:
        raise BadGeometryError("Coordinates are fractions of the photo's size, from 0 to 1.")
    if len(values) == 4:
        x, y, width, height = values
        values = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
    # Rounding takes off what dividing by the size put on.
    pixels = [(value * side * 1e4 + 0.5) // 1 / 1e4 for value, side in zip(values, cycle(size))]
    figure = (
        figures.box(pixels[0], pixels[1], pixels[2], pixels[3])
        if len(pixels) == 4
        else figures.box_if_upright(figures.polygon(pixels))
    )
    file.draw(word, figure, size)


def _line(region: RegionRecord, number: int, size: Size, polygons: bool) -> str:
    if region.outline.box:
        x0, y0, x1, y1 = region.outline.shape.bounds
        middle = [((x0 + x1) / 2, (y0 + y1) / 2), (x1 - x0, y1 - y0)]
        points = np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)] if polygons else middle)
    elif len(points := one_ring(region.outline.shape)) == 4:
        points = points[[0, 1, 2, 3, 0]]  # Closed, so that it is not read back as a box.
    values = (points / size).ravel().tolist() + ([] if region.score is None else [region.score])
    return f"{number}{' %.9f' * len(values) % tuple(values)}\n"


def _load_classes(reading: Reading, names: list[str]) -> _Classes | None:
    lists = [name for name in names if name.lower().endswith(CLASS_ENDINGS) or is_class_list(name)]
    for name in sorted(lists, key=lambda name: not name.lower().endswith((".yaml", ".yml"))):
        text = read_text(reading.files[name], name, _MAX_CLASS_BYTES)
        if classes := _from_yaml(text, name) if name.lower().endswith((".yaml", ".yml")) else _from_list(text):
            reading.used.update(filter(is_class_list, lists), [name])
            return classes
    return None


def is_class_list(name: str) -> bool:
    return name.rpartition("/")[2].lower() in _CLASS_LISTS


def _from_list(text: str) -> _Classes | None:
    names = [line.strip() for line in text.splitlines() if line.strip()]
    return _Classes(dict(enumerate(names))) if names and not _LINE.match(text) else None


def _from_yaml(text: str, name: str) -> _Classes | None:
    if "names" not in text:
        return None
    try:
        data = yaml.load(text, yaml.BaseLoader)  # All text: a class called "no" is not False.
        names = data["names"]
        numbered = names.items() if isinstance(names, dict) else enumerate([] if isinstance(names, str) else names)
        return _Classes({int(number): word for number, word in numbered}, "kpt_shape" in data)
    except (KeyError, TypeError):
        return None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise FormatError(f"{name} is not YAML with a list of “names” ({' '.join(str(error).split())}).") from error
