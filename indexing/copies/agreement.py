"""Whether two aligned photos show the same pixels. Keypoints alone also match a second shot of a scene."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from indexing.features.sketch import SIDE, detail

_LEAST_PIXELS = 150
_TO_PIXELS = np.array([[SIDE, 0, -0.5], [0, SIDE, -0.5], [0, 0, 1]])


def agreement(first: np.ndarray, second: np.ndarray, motion: np.ndarray) -> float:
    """The share of one sketch's detail that a small filter of the other explains, where they overlap.

    `motion` takes shares of the first to shares of the second. Fitting the filter lets blurred, sharpened,
    embossed and inverted copies agree without a rule for each.
    """
    zoom = abs(np.linalg.det(motion))
    if not 1 / 64 < zoom < 64:
        return 0.0
    if zoom < 1:  # Compare on the coarser grid, since the finer one's extra detail has no counterpart.
        first, second, motion, zoom = second, first, np.linalg.inv(motion), 1 / zoom
    warp = (_TO_PIXELS @ motion @ np.linalg.inv(_TO_PIXELS))[:2]

    def laid_over(picture: np.ndarray, interpolation: int, border: int) -> np.ndarray:
        flags = interpolation | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(picture, warp, (SIDE, SIDE), flags=flags, borderMode=border)

    covered = laid_over(np.ones_like(second), cv2.INTER_NEAREST, cv2.BORDER_CONSTANT)
    inside = cv2.erode(covered, np.ones((7, 7), np.uint8), borderValue=(0,)) > 0
    if inside.sum() < _LEAST_PIXELS:
        return 0.0
    smooth = cv2.GaussianBlur(second.astype(np.float32), (5, 5), 0.01 + 0.4 * (zoom - 1) ** 0.5)
    one, other = detail(first), detail(laid_over(smooth, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE))
    return max(_explained(one, other, inside), _explained(other, one, inside))


def _explained(target: np.ndarray, source: np.ndarray, inside: np.ndarray) -> float:
    """The R² of a 5×5 filter, weighted so that one strong edge, such as a horizon, cannot carry it."""
    energy = cv2.blur(target**2, (7, 7))[inside]
    weights = (energy + 0.1 * energy.mean() + 1) ** -0.5
    wanted = target[inside] * weights
    given = sliding_window_view(source, (5, 5))[inside[2:-2, 2:-2]].reshape(-1, 25) * weights[:, None]
    moments = given.T @ wanted
    fitted = moments @ np.linalg.solve(given.T @ given + 0.01 * np.eye(25), moments)
    return float(min(fitted / (wanted @ wanted + 1), 1))
