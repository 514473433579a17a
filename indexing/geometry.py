"""Parts of a photo as GeoJSON, in shares of its width and height: (0, 0) is top left, (1, 1) bottom right."""

from typing import Any

import numpy as np

Geometry = dict[str, Any]


def polygon(corners: np.ndarray) -> Geometry:
    """From (n, 2) corners in order."""
    return {"type": "Polygon", "coordinates": [ring(corners)]}


def ring(corners: np.ndarray) -> list[list[float]]:
    points: list[list[float]] = corners.astype(float).clip(0, 1).round(4).tolist()
    return [*points, points[0]]


def move(points: np.ndarray, motion: np.ndarray) -> np.ndarray:
    """Apply a 3×3 affine matrix to (n, 2) points."""
    return points @ motion[:2, :2].T + motion[:2, 2]


def overlap(motion: np.ndarray) -> np.ndarray:
    """The corners of the part of a photo that `motion` lays within another; none if they do not meet.

    Sutherland and Hodgman's clipping. OpenCV's can fail where two edges almost coincide, as a copy's do.
    """
    corners = move(np.array([[0, 0], [1, 0], [1, 1], [0, 1]]), np.linalg.inv(motion))
    for axis, edge, inwards in ((0, 0, 1), (0, 1, -1), (1, 0, 1), (1, 1, -1)):
        depths = (corners[:, axis] - edge) * inwards
        kept = []
        for end in range(len(corners)):
            if depths[end - 1] * depths[end] < 0:
                along = depths[end - 1] / (depths[end - 1] - depths[end])
                kept.append(corners[end - 1] + along * (corners[end] - corners[end - 1]))
            if depths[end] >= 0:
                kept.append(corners[end])
        corners = np.array(kept).reshape(-1, 2)
    return corners


def to_pixels(geometry: Geometry, width: int, height: int) -> Geometry:
    def scale(nested: list[Any]) -> list[Any]:
        if nested and not isinstance(nested[0], list):
            return [round(nested[0] * width, 1), round(nested[1] * height, 1)]
        return [scale(inner) for inner in nested]

    return {**geometry, "coordinates": scale(geometry["coordinates"])}


def area(shape: Geometry) -> float:
    """Of a polygon with no holes."""
    x, y = np.array(shape["coordinates"][0]).T
    return float(abs(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2)
