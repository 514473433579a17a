"""The shapes that labelling tools draw, and turning many of them into valid regions at once."""

import math
from array import array
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import shapely

from annotation.formats.rings import unbridge
from annotation.regions.geometry import BadGeometryError, Shape, parse, union
from annotation.regions.masks import MAX_CORNERS, from_mask
from indexing.photos.decode import MAX_PIXELS

Ring = Sequence[float]  # x, y, x, y, ...

_FAR = 1e7
_CIRCLE = np.exp(2j * np.pi * np.arange(96) / 96)  # Covers 99.9% of the true circle.


class Figure(NamedTuple):
    """The `rings` are parts, not holes. With no rings and no shape, it is of a kind that no region can hold."""

    kind: str
    rings: Sequence[Ring] = ()
    shape: Shape | None = None


def polygon(*flat: Iterable[Any]) -> Figure:
    rings = []
    for numbers in flat:
        try:
            ring = array("d", map(float, numbers))
        except (TypeError, ValueError, OverflowError):
            ring = None
        if ring is None or len(ring) % 2:
            raise BadGeometryError("Coordinates must be a list of numbers, in pairs.")
        if len(ring) > 2 * MAX_CORNERS:
            raise BadGeometryError(f"A region has at most {MAX_CORNERS:,} points.")
        rings.append(ring)
    if len(rings) > 1:  # COCO's own files have stray parts of one or two points beside sound ones.
        rings = [ring for ring in rings if len({*zip(ring[::2], ring[1::2], strict=True)}) > 2]
    if not rings or len(rings[0]) < 6:
        raise BadGeometryError("A polygon needs at least three different points.")
    return Figure("polygon", rings)


def polygon_of(points: Sequence[Sequence[Any]]) -> Figure:
    if {*map(len, points)} - {2}:
        raise BadGeometryError("Each point must be a pair of numbers, [x, y].")
    return polygon(chain.from_iterable(points))


def box(x0: float, y0: float, x1: float, y1: float, degrees: float = 0, pivot: complex | None = None) -> Figure:
    """By two opposite corners, and turned clockwise about its middle unless there is a `pivot`."""
    if x0 == x1 or y0 == y1:
        raise BadGeometryError("The box has no area.")
    ring = array("d", (x0, y0, x1, y0, x1, y1, x0, y1))
    if not degrees % 360:
        return Figure("box", [ring])
    pivot = complex(x0 + x1, y0 + y1) / 2 if pivot is None else pivot
    return Figure("turned box", [_turned(np.frombuffer(ring, complex) - pivot, degrees, pivot)])


def box_if_upright(figure: Figure) -> Figure:
    """For formats in which a box is written as its four corners."""
    if len(figure.rings) == 1 and len(ring := figure.rings[0]) == 8:
        x0, y0, x1, y1 = ring[0], ring[1], ring[4], ring[5]
        if list(ring) in ([x0, y0, x1, y0, x1, y1, x0, y1], [x0, y0, x0, y1, x1, y1, x1, y0]):
            return box(x0, y0, x1, y1)
    return figure


def ellipse(x: float, y: float, x_radius: float, y_radius: float, degrees: float = 0, kind: str = "ellipse") -> Figure:
    if not (0 < x_radius < _FAR and 0 < y_radius < _FAR):
        raise BadGeometryError(f"The {kind} has no area.")
    return Figure(kind, [_turned(_CIRCLE.real * x_radius + 1j * _CIRCLE.imag * y_radius, degrees, complex(x, y))])


def mask(pixels: np.ndarray, left: int = 0, top: int = 0) -> Figure:
    rows, columns = np.flatnonzero(pixels.any(axis=1)), np.flatnonzero(pixels.any(axis=0))
    if not len(rows):
        raise BadGeometryError("The mask is empty.")
    window = pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    return Figure("mask", shape=from_mask(window, left + int(columns[0]), top + int(rows[0])))


def check_mask_size(width: int, height: int) -> None:
    if min(width, height) < 1:
        raise BadGeometryError("The mask is empty.")
    if width * height > MAX_PIXELS:
        raise BadGeometryError(f"The mask is over the limit of {MAX_PIXELS // 10**6} megapixels.")


def build(objects: Sequence[Sequence[Figure]]) -> list[Shape | BadGeometryError]:
    """One valid shape for each object's figures. Shapely is far quicker on arrays than on one ring at a time."""
    rings = [ring for figures in objects for figure in figures for ring in figure.rings]
    parts = iter(_polygons(rings))
    shapes: list[Shape | BadGeometryError] = []
    for figures in objects:
        if len(figures) == 1 and len(figures[0].rings) == 1:
            shapes.append(next(parts))
            continue
        own = [next(parts) for figure in figures for _ in figure.rings]
        own += [figure.shape for figure in figures if figure.shape is not None]
        errors = [part for part in own if isinstance(part, BadGeometryError)]
        sound = [part for part in own if not isinstance(part, BadGeometryError)]
        shapes.append(errors[0] if errors else _joined(sound))
    return shapes


def _polygons(rings: Sequence[Any]) -> list[Shape | BadGeometryError]:
    if not rings:
        return []
    points = np.frombuffer(b"".join(rings)).reshape(-1, 2)
    owners = np.repeat(np.arange(len(rings)), [len(ring) // 2 for ring in rings])
    near = np.abs(points) < _FAR
    polygons = shapely.polygons(shapely.linearrings(np.where(near, points, 0), indices=owners))
    far = np.zeros(len(rings), bool)
    far[owners[~near.all(axis=1)]] = True
    shapes = polygons.tolist()
    for index in np.flatnonzero(far | ~shapely.is_valid(polygons)).tolist():
        ring = np.frombuffer(rings[index]).reshape(-1, 2).tolist()
        try:
            bridged = None if far[index] else unbridge(polygons[index])
            shapes[index] = bridged or parse({"type": "Polygon", "coordinates": [ring]}, MAX_CORNERS)
        except BadGeometryError as error:
            shapes[index] = error
    return list(shapes)


def _joined(parts: Sequence[Shape]) -> Shape:
    if len(parts) == 1:
        return parts[0]
    whole = shapely.multipolygons(shapely.get_parts(parts))
    return whole if whole.is_valid else union(parts)


def _turned(points: np.ndarray, degrees: float, origin: complex) -> Ring:
    angle = math.radians(degrees)
    return array("d", (points * complex(math.cos(angle), math.sin(angle)) + origin).tobytes())
