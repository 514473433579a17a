"""The outline of chosen visterms or tiles."""

import cv2
import numpy as np

from indexing.geometry import Geometry, ring

_ZOOM = 8


def outline(mask: np.ndarray) -> Geometry | None:
    """A MultiPolygon, holes included, just inside the true cells of a grid that spans the photo."""
    # Shrinking a little parts cells that meet only at a corner, where a ring would touch itself.
    zoomed = cv2.erode(mask.astype(np.uint8).repeat(_ZOOM, 0).repeat(_ZOOM, 1), np.ones((3, 3), np.uint8))
    contours, links = cv2.findContours(zoomed, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return None
    rings = [ring(contour[:, 0] / (np.array(zoomed.shape[::-1]) - 1)) for contour in contours]
    parents = links[0, :, 3]
    shapes = [
        [rings[outer], *(rings[hole] for hole in np.flatnonzero(parents == outer))]
        for outer in np.flatnonzero(parents < 0)
    ]
    return {"type": "MultiPolygon", "coordinates": shapes}
