"""From a grid of scores to a shape that a person can edit: few vertices, and no specks or pinholes."""

from collections.abc import Sequence

import numpy as np
import shapely
from shapely import Polygon
from skimage.measure import find_contours

from annotation.regions.geometry import Shape, union
from annotation.regions.prompts import Box, Click

# As shares of the whole shape's area. A smaller part or hole stays only if a click asked for it.
MIN_PART, MIN_HOLE = 0.03, 0.02
# How far the outline may stray from the contour, as a share of the root of its area.
TOLERANCE = 0.015


def contour(scores: np.ndarray, window: Box) -> Shape:
    """Where `scores`, whose cells cover the window, are above zero. Edges fall between cells, by interpolation."""
    # Repeating the border carries a shape up to the window's edge, and the frame around that closes it.
    framed = np.pad(np.pad(scores, 1, "edge"), 1, constant_values=-1)
    cell = np.subtract(window[2:], window[:2]) / scores.shape[::-1]
    rings = [(ring[:, ::-1] - 1.5) * cell + window[:2] for ring in find_contours(framed, 0) if len(ring) > 3]
    return union([shapely.make_valid(shapely.build_area(shapely.MultiLineString(rings))) & shapely.box(*window)])


def tidy(shape: Shape, clicks: Sequence[Click] = ()) -> Shape:
    """It may be left empty."""
    inside, outside = (
        shapely.MultiPoint([(x, y) for x, y, side in clicks if side == wanted]) for wanted in (True, False)
    )

    def kept(pieces: Sequence[Polygon], share: float, asked: shapely.MultiPoint) -> list[Polygon]:
        return [each for each in pieces if each.area >= share * shape.area or each.intersects(asked)]

    whole = union(
        Polygon(part.exterior, [hole.exterior for hole in kept([*map(Polygon, part.interiors)], MIN_HOLE, outside)])
        for part in kept(shapely.get_parts(union([shape])), MIN_PART, inside)
    )
    return union([shapely.set_precision(shapely.make_valid(whole.simplify(TOLERANCE * whole.area**0.5)), 0.01)])
