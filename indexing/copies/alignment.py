"""How one photo would lie on another, going by their keypoints."""

import cv2
import numpy as np

from indexing.arrays import unit
from indexing.features.description import Parts

_LEAST_MATCHES = 4
_TOLERANCE = 0.012  # As a share of the photo's side.


def align(query: Parts, other: Parts) -> np.ndarray | None:
    """The turn, scaling and shift that most matches agree on, or None if too few do.

    It is a 3×3 matrix from shares of the query's width and height to shares of the other's.
    """
    mine, theirs = _matches(query, other)
    if len(mine) < _LEAST_MATCHES:
        return None
    ours, others = _square_units(query), _square_units(other)
    sources, targets = query.keypoints.points[mine] * ours, other.keypoints.points[theirs] * others
    motion, agree = cv2.estimateAffinePartial2D(sources, targets, ransacReprojThreshold=_TOLERANCE, maxIters=300)
    # SIFT puts several keypoints on a spot that has several directions; they count once.
    if motion is None or len(set(map(tuple, targets[agree[:, 0] > 0].tolist()))) < _LEAST_MATCHES:
        return None
    return np.diag([*1 / others, 1]) @ np.vstack([motion, [0, 0, 1]]) @ np.diag([*ours, 1])


def _matches(query: Parts, other: Parts) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of keypoints that are close, and each other's closest."""
    mine, theirs = (unit(parts.keypoints.descriptors.astype(np.float32)) for parts in (query, other))
    if not len(mine) or not len(theirs):
        return np.empty(0, int), np.empty(0, int)
    cosines = mine @ theirs.T
    closest, best = cosines.argmax(1), cosines.max(1)
    (kept,) = np.nonzero((best > 0.92) & (best == cosines.max(0)[closest]))
    return kept, closest[kept]


def _square_units(parts: Parts) -> np.ndarray:
    """The photo's width and height, if its area were 1."""
    return np.array([parts.aspect**0.5, parts.aspect**-0.5])
