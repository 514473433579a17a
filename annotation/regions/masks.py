"""Between shapes and masks. The one rule: a pixel belongs to a shape that holds its centre."""

import numpy as np
import shapely

from annotation.regions.geometry import BadGeometryError, Shape

MAX_CORNERS = 200_000


def to_mask(shape: Shape, width: int, height: int) -> np.ndarray:
    """A (height, width) array of booleans. A 10 × 10 square is 100 pixels."""
    mask = np.zeros((height, width), bool)
    if not shape.is_empty:
        left, top, right, bottom = np.clip(shape.bounds, 0, [width, height] * 2)
        rows, columns = np.ogrid[int(top) : int(np.ceil(bottom)), int(left) : int(np.ceil(right))]
        mask[rows, columns] = shapely.contains_xy(shape, columns + 0.5, rows + 0.5)
    return mask


def from_mask(mask: np.ndarray, left: int = 0, top: int = 0) -> Shape:
    """The exact outline along the pixels' edges, with every hole and part. The mask starts at (left, top)."""
    padded = np.pad(mask.astype(np.int8), 1)
    edges = np.concatenate([_level_edges(padded), _level_edges(padded.T)[..., ::-1]])
    if not len(edges):
        raise BadGeometryError("The mask is empty.")
    faces = shapely.get_parts(shapely.polygonize(shapely.linestrings(edges + np.array([left, top]))))
    x, y = (shapely.get_coordinates(shapely.point_on_surface(faces)) - [left, top]).astype(int).T
    parts = faces[mask[y, x] != 0]
    return parts[0] if len(parts) == 1 else shapely.multipolygons(parts)


def _level_edges(padded: np.ndarray) -> np.ndarray:
    """(n, 2, 2): the ends of each horizontal stretch of boundary that has the inside on one and the same side."""
    side = np.diff(padded, axis=0)
    turns = side[:, 1:] != side[:, :-1]
    if np.count_nonzero(turns) > MAX_CORNERS:
        raise BadGeometryError(f"The mask's outline has more than {MAX_CORNERS:,} corners.")
    y, x = np.nonzero(turns)
    starts = np.flatnonzero(side[y, x + 1])
    corners = np.stack([x, y], axis=1)
    return np.stack([corners[starts], corners[starts + 1]], axis=1)
