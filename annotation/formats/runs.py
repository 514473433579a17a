"""`to_mask` and `from_mask` for runs down the columns, at a cost that grows with the outline and not the area."""

from collections.abc import Sequence

import numpy as np
import shapely

from annotation.regions.geometry import Shape
from annotation.regions.masks import MAX_CORNERS


def column_runs(
    shapes: Sequence[Shape] | np.ndarray, width: int, height: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each run, in order: its shape's index, its start and its end. Pixel (x, y) is at x * height + y."""
    parts, part_owners = shapely.get_parts(shapely.orient_polygons(shapes), return_index=True)
    rings, ring_parts = shapely.get_rings(parts, return_index=True)
    points, point_rings = shapely.get_coordinates(rings, return_index=True)
    points -= 0.5  # Pixels' centres are now whole numbers.
    edge = np.flatnonzero((point_rings[:-1] == point_rings[1:]) & (points[:-1, 0] != points[1:, 0]))
    (x0, y0), (x1, y1), owners = points[edge].T, points[edge + 1].T, part_owners[ring_parts[point_rings[edge]]]

    first = np.ceil(np.minimum(x0, x1)).clip(0, width).astype(np.int64)
    last = np.floor(np.maximum(x0, x1)).clip(-1, width - 1).astype(np.int64)
    counts = np.maximum(last - first + 1, 0)
    x = spread(first, counts)
    x0, y0, x1, y1, owners = (np.repeat(each, counts) for each in (x0, y0, x1, y1, owners))
    y = np.where(x == x1, y1, y0 + (x - x0) * (y1 - y0) / (x1 - x0))

    # A centre on the outline is outside. An edge counts once for each side of the column that it reaches, and a
    # centre is inside where both sides are.
    enters = x1 > x0
    rows = np.where(enters, np.floor(y) + 1, np.ceil(y)).clip(0, height).astype(np.int64)
    weights = np.where(enters, 1, -1) * np.where((x == x0) | (x == x1), 1, 2)
    places = (owners * width + x) * (height + 1) + rows
    order = np.argsort(places)
    places, depths = places[order], np.cumsum(weights[order])
    inside = np.flatnonzero((depths[:-1] >= 2) & (places[1:] > places[:-1]))
    columns, rows = np.divmod(places[inside], height + 1)
    owners, x = np.divmod(columns, width)
    starts = x * height + rows
    return owners, starts, starts + places[inside + 1] - places[inside]


def trace(marks: np.ndarray, height: int) -> Shape | None:
    """The outline of the runs that start and end, in turn, at `marks`.

    None leaves the harder masks to `from_mask`: pixels that meet only at a corner, or holes among several parts.
    """
    starts, ends = marks[::2], marks[1::2]
    columns = starts // height
    spans = (ends - 1) // height - columns + 1
    if 4 * spans.sum() > MAX_CORNERS or (marks[1:] == marks[:-1]).any():
        return None
    if spans.max() > 1:  # A run that goes on into the next column is cut at the foot of each.
        columns = spread(columns, spans)
        tops = columns[:, None] * height
        marks = marks.reshape(-1, 2).repeat(spans, axis=0).clip(tops, tops + height).ravel()
    # Each mark is a level edge, one pixel long. It has a corner at an end that it shares with no other.
    left = marks + columns.repeat(2)
    tips = np.concatenate([left, left + (height + 1)])
    order = tips.argsort(kind="stable")
    shared = (tips[order[1:]] == tips[order[:-1]]).nonzero()[0]
    if ((order[shared] ^ order[shared + 1]) & 1).any():  # A top edge meets a bottom one.
        return None
    alone = np.ones(len(tips), bool)
    alone[shared] = alone[shared + 1] = False
    order = order[alone]
    corners = np.empty((len(order), 2))
    corners[:, 0], corners[:, 1] = np.divmod(tips[order], height + 1)

    # Corners pair off down each column, as they are sorted, and along each row.
    by_row, across = corners[:, 1].argsort(kind="stable"), np.empty(len(order), np.int64)
    across[by_row[::2]], across[by_row[1::2]] = by_row[1::2], by_row[::2]
    beside, unseen = across.tolist(), np.ones(len(order), bool)
    shells: list[shapely.LinearRing] = []
    holes: list[shapely.LinearRing] = []
    while unseen[first := int(unseen.argmax())]:
        ring, corner = [first, first ^ 1], first ^ 1
        while (corner := beside[corner]) != first:
            ring += corner, (corner := corner ^ 1)
        path = np.array(ring)
        unseen[path] = False
        (holes if order[first] & 1 else shells).append(shapely.linearrings(corners[path]))
    if len(shells) == 1:
        return shapely.polygons(shells[0], holes or None)
    return None if holes else shapely.multipolygons(shapely.polygons(shells))


def spread(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Every number of each range, end to end."""
    return np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
