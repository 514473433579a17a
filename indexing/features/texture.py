"""The summary of a photo's textures: SIFT on a dense grid, pooled by its second moments.

Unlike a bag of words, it needs no vocabulary, so nothing is fitted to anyone's photos.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

_CELL = 4
_DIRECTIONS = 8
# A descriptor's 4×4 cells are reduced to their six smoothest cosine patterns.
_WAVES = np.cos(np.outer(range(3), np.arange(0.5, 4)) * np.pi / 4) * [[0.5], [0.5**0.5], [0.5**0.5]]
_PATTERNS = [np.kron(_WAVES[row], _WAVES[column]) for row in range(3) for column in range(3 - row)]
_REDUCTION = np.kron(np.eye(_DIRECTIONS), _PATTERNS).T.astype(np.float32)
_WIDTH = _REDUCTION.shape[1]

TEXTURE_LENGTH = _WIDTH * (_WIDTH + 1) // 2
# The root mean square distance between the texture summaries of unrelated photos.
TEXTURE_SPREAD = 132


def dense_sift(pixels: np.ndarray) -> np.ndarray:
    """Canonical RGB pixels to (rows, columns, 48): a descriptor every four pixels, wherever one fits."""
    windows = sliding_window_view(_cells(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)), (4, 4), (0, 1))
    descriptors = windows.reshape(-1, 16 * _DIRECTIONS)
    # The constant keeps faint noise from growing into texture.
    reduced = np.sqrt(descriptors / (descriptors.sum(1, keepdims=True) + 128)) @ _REDUCTION
    return reduced.reshape(*windows.shape[:2], _WIDTH)


def texture_summary(dense: np.ndarray) -> np.ndarray:
    """What `dense_sift` gives, to signed bytes."""
    reduced = dense.reshape(-1, _WIDTH)
    strengths, axes = np.linalg.eigh(reduced.T @ reduced / len(reduced))
    # A low power, nearly a logarithm, lets rare textures count. It lies between 0.4 and 1.
    moments = (axes * ((strengths.clip(0) + 1e-4) ** 0.1 - 0.7)) @ axes.T
    rows, columns = np.triu_indices(_WIDTH)
    upper = moments[rows, columns] * np.where(rows == columns, 1, 2**0.5)
    return np.rint(400 * upper).clip(-127, 127).astype(np.int8)


def _cells(grey: np.ndarray) -> np.ndarray:
    """The gradient around each cell, shared between the two nearest of eight directions."""
    across, down = (cv2.Sobel(grey, cv2.CV_32F, dx, 1 - dx, ksize=1) for dx in (1, 0))
    strength, angle = (plane.ravel() for plane in cv2.cartToPolar(across, down))
    share, lower = np.modf(angle * (_DIRECTIONS / (2 * np.pi)))
    planes = np.zeros((grey.size, _DIRECTIONS), np.float32)
    for step, weight in enumerate((1 - share, share)):
        planes[np.arange(grey.size), (lower.astype(int) + step) % _DIRECTIONS] = strength * weight
    tent = np.bartlett(2 * _CELL + 1) / _CELL
    spread = cv2.sepFilter2D(planes.reshape(*grey.shape, _DIRECTIONS), -1, tent, tent)
    return spread[_CELL // 2 :: _CELL, _CELL // 2 :: _CELL]
