"""One pass over a folder: what its label files share."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import shapely

from annotation.formats.embedded import embedded_in
from annotation.formats.figures import Figure, build
from annotation.formats.finder import Finder, folders_above
from annotation.formats.records import (
    AmbiguousColumnError,
    Collection,
    Details,
    PhotoRecord,
    ReadOptions,
    RegionRecord,
    Size,
    Skipped,
)
from annotation.regions.answers import Outline
from annotation.regions.geometry import BadGeometryError
from indexing.photos.decode import BadPhotoError
from indexing.photos.header import read_header

T = TypeVar("T")

# Few enough to stay in the processor's cache.
_BATCH = 500


@dataclass(slots=True)
class Drawing:
    """One object in a label file, whose shape is not yet built."""

    photo: PhotoRecord
    word: str
    figures: list[Figure]
    file: str
    where: str
    frame: Size | None


class Reading:
    """`files` are those that may hold labels, by name, and `used` those of them that served another."""

    def __init__(self, found: Collection, files: dict[str, Path], options: ReadOptions) -> None:
        self.found, self.files, self.options = found, files, options
        self.finder = Finder(found.photos)
        self.used: set[str] = set()
        # Whether any table has the `keyword_column`, and what one that lacks it would ask.
        self.column_found = False
        self.question: AmbiguousColumnError | None = None
        self.drawings: list[Drawing] = []
        # By photo and kind, the most that any one file has, so that a second form of a file counts once.
        self.unsupported: Counter[tuple[str, str]] = Counter()
        self._embedded: dict[Path, tuple[list[str], Details]] = {}
        self._nearest: dict[tuple[Callable[..., Any], str], Any] = {}
        self._earlier_of: tuple[str, str] | None = None
        self._earlier: set[object] = set()
        self._folders: dict[str, list[str]] = {}
        for name in files:
            self._folders.setdefault(folders_above(name)[0], []).append(name)

    def embedded(self, photo: PhotoRecord) -> tuple[list[str], Details]:
        """Opens the photo once, and fills in its size. Whoever decodes a bad photo reports it."""
        if photo.path not in self._embedded:
            try:
                header = read_header(photo.path)
                photo.size, self._embedded[photo.path] = header.size, embedded_in(header)
            except BadPhotoError:
                self._embedded[photo.path] = [], Details()
        return self._embedded[photo.path]

    def size(self, photo: PhotoRecord) -> Size:
        self.embedded(photo)
        return photo.size or read_header(photo.path).size  # The second try raises the cause.

    def nearest(self, name: str, load: Callable[["Reading", list[str]], T | None]) -> T | None:
        """What `load` makes of the files beside this one, or else of those above it: a list of classes, say."""
        for folder in folders_above(name):
            if (load, folder) not in self._nearest:
                self._nearest[load, folder] = load(self, self._folders.get(folder, []))
            if (loaded := self._nearest[load, folder]) is not None:
                return loaded
        return None

    def build_regions(self, least: int = _BATCH) -> None:
        """Turn the drawings into regions, once there are enough of them to be worth it. None may be half drawn."""
        if len(self.drawings) < least:
            return
        drawings, self.drawings = self.drawings, []
        shapes = build([drawing.figures for drawing in drawings])
        packed = iter(shapely.to_wkb([each for each in shapes if not isinstance(each, BadGeometryError)]))
        for drawing, shape in zip(drawings, shapes, strict=True):
            if isinstance(shape, BadGeometryError):
                self.found.skipped.append(Skipped(drawing.photo.name, f"{drawing.where}: {shape}"))
            else:
                box = len(drawing.figures) == 1 and drawing.figures[0].kind == "box"
                held = drawing.word, next(packed), box
                self._keep(drawing, RegionRecord(held, drawing.file, drawing.where, drawing.frame))

    def _keep(self, drawing: Drawing, region: RegionRecord) -> None:
        regions = drawing.photo.regions
        # Tools export the same work in several forms, side by side.
        if regions and regions[0].file != drawing.file:
            if self._earlier_of != (drawing.photo.name, drawing.file):
                self._earlier_of = drawing.photo.name, drawing.file
                self._earlier = {_likeness(each.outline) for each in regions if each.file != drawing.file}
            if _likeness(region.outline) in self._earlier:
                return
        regions.append(region)
        for figure in drawing.figures:
            self.found.shapes[figure.kind] += 1


def _likeness(outline: Outline) -> object:
    return outline.word, round(outline.shape.area), *(round(edge, 1) for edge in outline.shape.bounds)
