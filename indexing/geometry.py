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
