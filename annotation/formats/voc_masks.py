"""Pascal VOC's masks: PNG files that give each pixel a class, in `SegmentationClass`, and an object."""

import re
import struct
import zlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np
import shapely
from PIL import Image

from annotation.formats import figures
from annotation.formats.finder import is_label_folder
from annotation.formats.label_file import LabelFile
from annotation.formats.reading import Reading
from annotation.formats.records import FormatError, PhotoRecord, Size
from annotation.formats.runs import column_runs, spread
from annotation.formats.text import read_text
from annotation.formats.writing import Export, size_of
from annotation.formats.yolo import is_class_list
from annotation.lexicon.words import BadWordError, clean_word
from annotation.regions.answers import Outline
from annotation.regions.geometry import BadGeometryError, Shape
from indexing.photos.decode import explaining

_VOID = 255
_CHALLENGE_CLASSES = (
    "background aeroplane bicycle bird boat bottle bus car cat chair cow diningtable dog horse motorbike person "
    "pottedplant sheep sofa train tvmonitor"
)
# An index's bits are dealt to red, green and blue in turn, from their highest bits down.
_PALETTE = [
    tuple(sum((index >> 3 * bit + channel & 1) << 7 - bit for bit in range(3)) for channel in range(3))
    for index in range(256)
]
_PALETTE_BYTES = bytes(level for colour in _PALETTE for level in colour)

Colour = tuple[int, ...]


class Masks:
    """A photo's objects, as labels and windows of pixels. `unclaimed` has their bounds, by word."""

    def __init__(self, frame: Size | None = None) -> None:
        self.unclaimed: dict[str, list[Shape]] = defaultdict(list)
        self._frame = frame
        self._objects: list[tuple[str | None, np.ndarray, int, int]] = []

    def add(self, label: str | None, pixels: np.ndarray, left: int, top: int) -> None:
        self._objects.append((label, pixels, left, top))
        with suppress(BadWordError):
            bounds = shapely.box(left, top, left + pixels.shape[1], top + pixels.shape[0])
            self.unclaimed[clean_word(label or "")].append(bounds)

    def draw(self, file: LabelFile, photo: PhotoRecord) -> None:
        for number, (label, pixels, left, top) in enumerate(self._objects, 1):
            with file.at(photo, f"mask {number}"):
                if label is None:
                    raise BadWordError("No labelmap.txt or class_names.txt names its colour.")
                file.draw(file.tag(label), figures.mask(pixels, left, top), self._frame)


def mask_files(file: LabelFile) -> tuple[str | None, str | None]:
    """The class mask and the object mask that go with a label file, where it has them. They count as read."""
    parts = file.name.rpartition(".")[0].split("/")
    found: dict[str, str] = {}
    for index in (index for index, part in enumerate(parts[:-1]) if is_label_folder(part)):
        for kind in ("Class", "ClassPNG", "Object", "ObjectPNG"):
            name = "/".join([*parts[:index], f"Segmentation{kind}", *parts[index + 1 :]]) + ".png"
            if name in file.reading.files:
                found[kind.removesuffix("PNG")] = name
    file.reading.used.update(found.values())
    file.reading.nearest(file.name, _load_names)
    return found.get("Class"), found.get("Object")


def read_masks(file: LabelFile, classes: str | None, objects: str | None, labels: list[str]) -> Masks:
    """With no object mask, each class is one region. With no class mask, object n has the nth of the `labels`."""
    from scipy.ndimage import find_objects  # Slow to load, and seldom needed.

    if not (first := objects or classes):
        return Masks()
    instances, _ = _indexes(file.reading, first)
    kinds, colours = _indexes(file.reading, classes) if classes else (instances, [])
    if kinds.shape != instances.shape:
        raise BadGeometryError(f"{classes} and {objects} are not of the same size.")
    names = file.reading.nearest(file.name, _load_names) or _challenge_names(labels)
    masks = Masks(instances.shape[::-1])
    for index, window in enumerate(find_objects(instances, _VOID - 1), 1):
        if window:
            pixels = instances[window] == index
            if not classes:
                label = labels[index - 1] if index <= len(labels) else None
            elif (kind := int(np.bincount(kinds[window][pixels]).argmax())) in (0, _VOID):
                continue
            else:
                label = names.get(colours[kind]) or names.get(_PALETTE[kind])
            if label != "background":
                masks.add(label, pixels, window[1].start, window[0].start)
    return masks


def write_masks(
    outlines: Sequence[Outline], photo: PhotoRecord, stem: str, classes: dict[str, int], export: Export
) -> bool:
    """Whether there was anything but boxes to draw. The smaller of two objects that overlap lies on top."""
    numbers = [classes.setdefault(outline.word, len(classes) + 1) for outline in outlines]
    drawn = [index for index, outline in enumerate(outlines) if not outline.box]
    if not drawn:
        return False
    shapes = np.array([outlines[index].shape for index in drawn])
    order = np.argsort(-shapely.area(shapes), kind="stable")
    objects, kinds = np.add(drawn, 1)[order], np.take(numbers, drawn)[order]
    width, height = size_of(photo)
    # With x and y swapped, the runs lie along the rows, as a PNG's pixels do.
    owners, starts, ends = column_runs(shapely.transform(shapes[order], np.fliplr), height, width)
    # The photo is painted by the stretches between the runs' ends, of which there are far fewer than pixels.
    edges, places = np.unique(np.concatenate([starts, ends, [0, width * height]]), return_inverse=True)
    first, last = places[:-2].reshape(2, -1)
    stretches, painters = spread(first, last - first), np.repeat(owners, last - first)
    top = np.full(len(edges) - 1, -1)
    np.maximum.at(top, stretches, painters)
    for folder, values in (("SegmentationClass", kinds), ("SegmentationObject", objects)):
        paint = np.append(np.minimum(values, _VOID), 0).astype(np.uint8)
        export.save_later(f"{folder}/{stem}.png", partial(_png, paint[top], np.diff(edges), width, height))
    covered = np.count_nonzero(np.bincount(painters[top[stretches] != painters]))
    export.lose("Regions partly covered by another in the masks, and whole only in the XML", int(covered))
    beyond = int((np.maximum(objects, kinds) >= _VOID).sum())
    export.lose("Regions past the 254 objects or classes that a mask can number, and so only in the XML", beyond)
    return True


def write_label_map(classes: dict[str, int], export: Export) -> None:
    named = [("background", 0), *((word, index) for word, index in classes.items() if index < _VOID)]
    lines = [f"{word}:{','.join(map(str, _PALETTE[index]))}::\n" for word, index in named]
    export.save("labelmap.txt", "# label:color_rgb:parts:actions\n" + "".join(lines))


def _png(values: np.ndarray, lengths: np.ndarray, width: int, height: int) -> bytes:
    """From stretches of pixels. Pillow would take the interpreter's lock many times for each, and stall the drawing."""
    rows = np.zeros((height, 1 + width), np.uint8)  # Each starts with its filter, which is none.
    rows[:, 1:] = values.repeat(lengths).reshape(height, width)
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    header = struct.pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0)  # Eight bits a pixel, with a palette.
    chunks = b"IHDR" + header, b"PLTE" + _PALETTE_BYTES, b"IDAT" + packer.compress(rows.data) + packer.flush(), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join((len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in chunks)


def _indexes(reading: Reading, name: str) -> tuple[np.ndarray, list[Colour]]:
    """Each pixel's index, and each index's colour. Black is 0 and VOC's cream is 255, however the file is stored."""
    with explaining():
        image: Image.Image = Image.open(reading.files[name], formats=["PNG"])
        image.load()
    if image.mode == "P":
        levels = image.getpalette() or []
        return np.asarray(image), [tuple(levels[start : start + 3]) for start in range(0, 768, 3)]
    if image.mode in ("1", "L", "I;16"):
        return np.minimum(np.asarray(image), _VOID).astype(np.uint8), _PALETTE
    image = image.convert("RGB")
    if (counted := image.getcolors(_VOID)) is None:
        raise BadGeometryError(f"{name} has more than {_VOID} colours, so it is not a mask.")
    ends = (_PALETTE[0], _PALETTE[_VOID])
    seen = {colour for _, colour in counted if isinstance(colour, tuple)}
    # Colours of the usual palette keep their own indexes.
    others = iter(sorted(seen.difference(_PALETTE)))
    colours = [colour if colour in seen or colour in ends else next(others, ()) for colour in _PALETTE]
    pixels, indexes = np.asarray(image) @ np.array([65536, 256, 1], np.int32), np.zeros(image.size[::-1], np.uint8)
    for index, colour in enumerate(colours):
        if colour in seen:
            indexes[pixels == int.from_bytes(bytes(colour))] = index
    return indexes, colours


def _load_names(reading: Reading, files: list[str]) -> dict[Colour, str] | None:
    for name in sorted(files, key=is_class_list):
        if name.rpartition("/")[2].lower() == "labelmap.txt" or is_class_list(name):
            reading.used.add(name)
            lines = [line.strip() for line in read_text(reading.files[name], name).splitlines()]
            lines = [line for line in lines if line and not line.startswith("# label")]
            names = {}
            for line, usual in zip(lines, _PALETTE, strict=False):
                match = re.fullmatch(r"(.*?):(?:(\d{1,3}), *(\d{1,3}), *(\d{1,3}))?:[^:]*:[^:]*", line)
                if not match and line.count(":") >= 3:
                    raise FormatError(f"{name}: “{line[:60]}” is not of the form label:red,green,blue::")
                colour = tuple(map(int, match.groups()[1:])) if match and match[2] else usual
                names[colour] = match[1] if match else line
            return names
    return None


def _challenge_names(labels: list[str]) -> dict[Colour, str]:
    """The challenge's own files have no list of classes. Other sets have other classes."""
    classes = _CHALLENGE_CLASSES.split()
    return dict(zip(_PALETTE, classes, strict=False)) if labels and {*labels} <= {*classes} else {}
