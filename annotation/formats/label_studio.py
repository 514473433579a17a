"""Label Studio's JSON and JSON-MIN. Coordinates are percentages, and predictions are never read."""

import re
from collections import defaultdict
from typing import Any
from urllib.parse import unquote

import numpy as np

from annotation.formats import figures
from annotation.formats.figures import Figure
from annotation.formats.label_file import LabelFile, frame_of
from annotation.formats.records import PhotoRecord, Size
from annotation.regions.geometry import BadGeometryError
from indexing.photos.files import is_photo_name

Entry = dict[str, Any]

_GEOMETRY = {"x", "points", "rle", "vertices"}
_MAX_BRUSH_BYTES = 2_000_000


def read_label_studio(file: LabelFile) -> bool:
    if not file.mentions('"from_name"', '"original_width"', '"annotation_id"', '"inner_id"'):
        return False
    tasks = file.json if isinstance(file.json, list) else [file.json]
    if not all(isinstance(task, dict) for task in tasks):
        return False
    if not any("data" in task or "annotation_id" in task or "annotator" in task for task in tasks):
        return False
    candidates = [_names(task) for task in tasks]
    matches = file.find_all(name for names in candidates for name in names[:1])
    seen = set()
    for number, (task, names) in enumerate(zip(tasks, candidates, strict=True), 1):
        place = f"task {task.get('id', number)}"
        found = matches[names[0]] or _renamed(file, names[1:])
        if photo := file.photo(names[0], found, place):
            with file.at(photo, place):
                versions = _versions(task)
                # JSON-MIN repeats a task for each annotation.
                if versions and photo.name not in seen:
                    _read_results(file, photo, place, versions.pop())
                seen.add(photo.name)
                for _ in versions:
                    file.leave_out("second annotation")
    return True


def _names(task: Entry) -> list[str]:
    """The photo's name as it is given, then as it may have been before an upload."""
    data = task["data"] if isinstance(task.get("data"), dict) else task
    texts = [value for value in (data.get("image"), *data.values(), task.get("file_upload")) if isinstance(value, str)]
    paths = [text.rpartition("?d=")[2].partition("?")[0] for text in texts]
    path = next(filter(is_photo_name, paths), paths[0] if paths else "")
    base = unquote(path).replace("\\", "/").rpartition("/")[2]
    uploaded = re.sub(r"^[0-9a-f]{8}-", "", base)
    return [path, unquote(path), *([uploaded] if uploaded != base else [])]


def _renamed(file: LabelFile, names: list[str]) -> list[PhotoRecord]:
    return next(filter(None, (file.find_all([name])[name] for name in names)), [])


def _versions(task: Entry) -> list[list[Entry]]:
    """Each annotation's results. The one to keep comes last: the ground truth, or else the latest."""
    if "data" not in task:
        lists = (value for value in task.values() if isinstance(value, list))
        shapes = [item for items in lists for item in items if isinstance(item, dict)]
        choices = task.get("choice", [])
        values = [*shapes, choices if isinstance(choices, dict) else {"choices": choices}]
        return [[value | {"value": value} for value in values]]
    done = [each for each in task.get("annotations") or task.get("completions") or [] if not each.get("was_cancelled")]
    done.sort(key=lambda each: (bool(each.get("ground_truth")), str(each.get("updated_at") or "")))
    return [each.get("result") or [] for each in done]


def _read_results(file: LabelFile, photo: PhotoRecord, place: str, results: list[Entry]) -> None:
    # A shape and its labels may be two results with one id.
    objects = defaultdict(list)
    for number, result in enumerate(results):
        objects[result.get("id") or number].append(result)
    for number, parts in enumerate(objects.values(), 1):
        with file.at(photo, f"{place}, result {number}"):
            values = [part.get("value") or {} for part in parts]
            drawn = next((part for part, value in zip(parts, values, strict=True) if _GEOMETRY & value.keys()), None)
            labels = [label for value in values for key in value if key.endswith("labels") for label in value[key]]
            words = [file.tag(label) for label in labels or _choices(values) or ([""] if drawn else [])]
            if drawn:
                frame = frame_of(drawn.get("original_width"), drawn.get("original_height")) or file.reading.size(photo)
                figure = _figure(drawn["value"], str(drawn.get("type")), frame)
                for word in words:
                    file.draw(word, figure, frame)


def _choices(values: list[Entry]) -> list[str]:
    chosen = [value.get("choices") or [] for value in values]
    leaves = [path[-1] for value in values for path in value.get("taxonomy") or []]
    return [choice for each in chosen for choice in ([each] if isinstance(each, str) else each)] + leaves


def _figure(value: Entry, kind: str, frame: Size) -> Figure:
    across, down = frame[0] / 100, frame[1] / 100
    if "rle" in value:
        return figures.mask(_brush(value["rle"], *frame))
    if "points" in value:
        return figures.polygon([each for x, y in value["points"] for each in (float(x) * across, float(y) * down)])
    if "vertices" in value:
        return Figure("line")
    x, y, degrees = float(value["x"]) * across, float(value["y"]) * down, float(value.get("rotation") or 0)
    if "radiusX" in value:
        return figures.ellipse(x, y, float(value["radiusX"]) * across, float(value["radiusY"]) * down, degrees)
    if "height" in value or kind.startswith("rectangle"):
        right, bottom = x + float(value["width"]) * across, y + float(value["height"]) * down
        return figures.box(x, y, right, bottom, degrees, complex(x, y))
    return Figure("point")


def _brush(packed: list[int], width: int, height: int) -> np.ndarray:
    """RGBA bytes, packed in bits: their count, a word's size and four sizes of length, then runs and literals."""
    figures.check_mask_size(width, height)
    if not isinstance(packed, list) or len(packed) > _MAX_BRUSH_BYTES:
        raise BadGeometryError(f"A brush mask is a list of up to {_MAX_BRUSH_BYTES:,} bytes.")
    bits, position = "".join(f"{byte:08b}" for byte in bytes(packed)), 0

    def take(count: int) -> int:
        nonlocal position
        position += count
        if position > len(bits):
            raise BadGeometryError("The brush mask is cut off.")
        return int(bits[position - count : position], 2)

    total, word = take(32), take(5) + 1
    sizes = [take(4) + 1 for _ in range(4)]
    if total != 4 * width * height:
        raise BadGeometryError(f"The brush mask is not of the photo's size, {width} × {height}.")
    alpha, done = np.zeros(width * height, bool), 0
    while done < total:
        repeats, length = take(1), take(sizes[take(2)]) + 1
        for step in [length] if repeats else [1] * length:
            alpha[done // 4 : (done + step) // 4] = take(word) > 127
            done += step
    return alpha.reshape(height, width)
