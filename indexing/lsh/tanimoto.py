"""The measure that verifies what hashing proposes: equation 2 of the ANNOR paper."""

import numpy as np

# The least similarity at which the paper takes two keypoints, or two tiles, to match.
KEYPOINT_MATCH = 0.9
TILE_MATCH = 0.8


def tanimoto(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(n, d) and (m, d) to (n, m): 1 for equal vectors, 0 for those with nothing in common."""
    first, second = first.astype(np.float32), second.astype(np.float32)
    shared = first @ second.T
    return shared / np.maximum((first**2).sum(1)[:, None] + (second**2).sum(1) - shared, 1e-12)
