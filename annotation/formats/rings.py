"""Holes and parts in formats whose polygon is one ring: each is reached by a bridge of no width, there and back."""

from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import shapely

from annotation.regions.geometry import Shape

_SAMPLE = 256


def part_rings(shape: Shape) -> list[np.ndarray]:
    """One open (n, 2) ring for each part, with its holes bridged."""
    if isinstance(shape, shapely.Polygon) and not shapely.get_num_interior_rings(shape):
        return [shapely.get_coordinates(shape)[:-1]]
    return [_bridged(rings[0], rings[1:]) for rings in _parts(shape)]


def one_ring(shape: Shape) -> np.ndarray:
    first, *others = part_rings(shape)
    return _bridged(first, others)


def has_holes(shape: Shape) -> bool:
    parts = shape if isinstance(shape, shapely.Polygon) else shapely.get_parts(shape)
    return bool(np.any(shapely.get_num_interior_rings(parts)))


def unbridge(polygon: shapely.Polygon) -> Shape | None:
    """What a ring with bridges stands for. None if it has none, or is tangled besides."""
    points = shapely.get_coordinates(polygon).view(complex).ravel().tolist()
    edges = Counter(pairwise(points))
    kept = [edge for edge, count in edges.items() if count > edges[edge[::-1]]]
    if not 3 <= len(kept) < len(edges):
        return None
    lines = shapely.linestrings(np.array(kept).view(float).reshape(-1, 2, 2))
    faces = shapely.get_parts(shapely.polygonize(lines))
    inside = faces[shapely.contains_xy(polygon, shapely.get_coordinates(shapely.point_on_surface(faces)))]
    shape = inside[0] if len(inside) == 1 else shapely.multipolygons(inside)
    sound = len(inside) and shape.is_valid and abs(shape.area - polygon.area) <= 1e-6 * shape.area
    return shape if sound else None


def _parts(shape: Shape) -> list[list[np.ndarray]]:
    """Holes wind against shells, so the area is right under both the even-odd and the non-zero rule."""
    parts = shapely.get_parts(shapely.orient_polygons(shape))
    rings, owners = shapely.get_rings(parts, return_index=True)
    grouped: list[list[np.ndarray]] = [[] for _ in parts]
    for ring, owner in zip(rings, owners, strict=True):
        grouped[owner].append(shapely.get_coordinates(ring)[:-1])
    return grouped


def _bridged(main: np.ndarray, others: list[np.ndarray]) -> np.ndarray:
    if not others:
        return main
    detours: dict[int, list[np.ndarray]] = defaultdict(list)
    for ring in others:
        here, there = _nearest(main, ring)
        detours[here] += [ring[there:], ring[: there + 1], main[here : here + 1]]
    pieces, start = [], 0
    for here in sorted(detours):
        pieces += [main[start : here + 1], *detours[here]]
        start = here + 1
    return np.concatenate([*pieces, main[start:]])


def _nearest(one: np.ndarray, other: np.ndarray) -> tuple[int, int]:
    """Near enough: long rings are sampled."""
    step, other_step = len(one) // _SAMPLE + 1, len(other) // _SAMPLE + 1
    gaps = np.abs(one.view(complex)[::step] - other.view(complex)[::other_step].T)
    here, there = divmod(int(gaps.argmin()), gaps.shape[1])
    return here * step, there * other_step
