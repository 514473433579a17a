"""GeoJSON from outside to valid shapes, and back.

Coordinates are pixels of the upright, full-size photo: x to the right, y down, and (0, 0) the top left *corner* of
the first pixel. A photo is the box from (0, 0) to (width, height).
"""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon

from indexing.errors import AnnorError

Shape: TypeAlias = Polygon | MultiPolygon
GeoJson = dict[str, Any]

MAX_VERTICES = 10_000
# Repairing and overlaying cost time for each crossing, and n edges can cross n² times.
MAX_CROSSINGS = 5_000
# Long edges that lie side by side cost as much, without crossing.
MAX_NEAR_PAIRS = 2_000_000
# A point may miss the photo by this share of its longer side.
OVERSHOOT = 0.05
_FAR = 1e7


class BadGeometryError(AnnorError):
    pass


def parse(geometry: Any, max_vertices: int = MAX_VERTICES) -> Shape:
    return repair(read(geometry, max_vertices))


def read(geometry: Any, max_vertices: int = MAX_VERTICES) -> Shape:
    """The shape as it was drawn, which may cross itself. Rings need not be closed."""
    kind = geometry.get("type") if isinstance(geometry, dict) else None
    if kind not in ("Polygon", "MultiPolygon"):
        raise BadGeometryError("The geometry must be a GeoJSON Polygon or MultiPolygon.")
    parts = _filled(geometry.get("coordinates"))
    parts = [_filled(part) for part in ([parts] if kind == "Polygon" else parts)]
    if sum(len(_filled(ring)) - 1 for part in parts for ring in part) > max_vertices:
        raise BadGeometryError(f"A region has at most {max_vertices:,} points.")
    polygons = [Polygon(_ring(shell), [_ring(hole) for hole in holes]) for shell, *holes in parts]
    return polygons[0] if len(polygons) == 1 else MultiPolygon(polygons)


def repair(shape: Shape) -> Shape:
    """A valid shape. A ring that crosses itself keeps all that it encloses."""
    if not shape.is_valid:
        check_crossings([[shape]])
        shape = union(_repaired(polygon) for polygon in shapely.get_parts(shape))
    if not shape.area:
        raise BadGeometryError("The shape has no area.")
    return shape


def fit(shape: Shape, width: int, height: int) -> Shape:
    """Clip a slight overshoot. A large one means that the points belong to another frame."""
    left, top, right, bottom = shape.bounds
    overshoot = max(-left, -top, right - width, bottom - height)
    if overshoot > max(2, OVERSHOOT * max(width, height)):
        raise BadGeometryError(f"A point lies {overshoot:,.0f} pixels outside the {width} × {height} photo.")
    if overshoot > 0:
        shape = union([shape & shapely.box(0, 0, width, height)])
    if not shape.area:
        raise BadGeometryError("The shape lies outside the photo.")
    return shape


def check_crossings(groups: Sequence[Sequence[Shape]], limit: int = MAX_CROSSINGS) -> None:
    """Counts within each group, and stops at the limit, so that a scribble is refused quickly."""
    if sum(shapely.get_num_coordinates(shapes).sum(dtype=int) ** 2 for shapes in groups) <= 2 * limit:
        return
    near = meetings = 0
    for shapes in groups:
        points, ring = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(shapes)), return_index=True)
        edges = shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1)[ring[:-1] == ring[1:]])
        tree = shapely.STRtree(edges)
        for start in range(0, len(edges), 32):
            some = edges[start : start + 32]
            near += tree.query(some).shape[1]
            # Each edge meets itself and its two neighbours, and each crossing is found from both sides.
            meetings += tree.query(some, "intersects").shape[1] - 3 * len(some)
            if meetings > 2 * limit or near > MAX_NEAR_PAIRS:
                raise BadGeometryError(f"The outlines cross more than {limit:,} times, or are as tangled.")


def count_vertices(shapes: Sequence[Shape]) -> int:
    """Without the point that closes each ring."""
    return int((shapely.get_num_coordinates(shapely.get_rings(shapely.get_parts(shapes))) - 1).sum()) if shapes else 0


def union(shapes: Iterable[shapely.Geometry]) -> Shape:
    """The area of them all, without the stray lines and points that clipping leaves."""
    parts = [part for part in shapely.get_parts(shapely.get_parts(list(shapes))) if part.area]
    return parts[0] if len(parts) == 1 else shapely.union_all(parts) if parts else Polygon()


def iou(one: Shape, other: Shape) -> float:
    shared = (one & other).area
    return float(shared / (one.area + other.area - shared)) if shared else 0.0


def is_box(shape: Shape) -> bool:
    return bool(shape.equals(shape.envelope))


def to_geojson(shape: Shape) -> GeoJson:
    parts = [
        [shapely.get_coordinates(ring).tolist() for ring in shapely.get_rings(part)]
        for part in shapely.get_parts(shape)
    ]
    single = len(parts) == 1
    return {"type": "Polygon" if single else "MultiPolygon", "coordinates": parts[0] if single else parts}


def from_geojson(geometry: GeoJson) -> Shape:
    """For what `to_geojson` wrote. Anything else goes through `parse`."""
    return shapely.geometry.shape(geometry)


def _filled(value: Any) -> Sequence[Any]:
    if not isinstance(value, list | tuple) or not value:
        raise BadGeometryError("The coordinates must be rings of [x, y] points, nested as in GeoJSON.")
    return value


def _ring(ring: Sequence[Any]) -> np.ndarray:
    for point in ring:
        if not isinstance(point, list | tuple) or len(point) != 2 or not {*map(type, point)} <= {int, float}:
            raise BadGeometryError("Each point must be a pair of numbers, [x, y].")
        if not (abs(point[0]) < _FAR and abs(point[1]) < _FAR):
            raise BadGeometryError("A point is not a finite number, or lies far outside the photo.")
    if len({*map(tuple, ring)}) < 3:
        raise BadGeometryError("A polygon needs at least three different points.")
    return np.array(ring, float)


def _repaired(polygon: Polygon) -> Shape:
    shell, *holes = (_enclosed(ring) for ring in shapely.get_rings(polygon))
    return shell - union(holes) if holes else shell


def _enclosed(ring: shapely.LinearRing) -> Shape:
    """Every face that the ring winds around. `buffer(0)` loses half of a bow-tie, and even-odd a star's middle."""
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all(ring)]))
    corners = shapely.get_coordinates(ring) @ [1, 1j]
    inside = shapely.get_coordinates(shapely.point_on_surface(faces)) @ [1, 1j]
    turns = [np.angle((corners[1:] - point) * np.conj(corners[:-1] - point)).sum() for point in inside]
    return union(faces[np.abs(turns) > np.pi])
