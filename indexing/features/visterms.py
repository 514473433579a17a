"""What each visterm of a photo looks like: dense SIFT, CEDD, and its place in the frame."""

import cv2
import numpy as np

from indexing.features import cedd
from indexing.features.canvas import Canvas
from indexing.features.pieces import Pieces

# The columns of a visterm's vector that local features use, and those that global ones use. Both have its place.
LOCAL, GLOBAL = slice(0, 98), slice(96, None)
_BLOCK = 4
# In blocks. A visterm is often only a part of a thing, so what lies just around it counts too.
_BLUR = 3


def describe_visterms(canvas: Canvas, visterms: np.ndarray) -> Pieces:
    pixels = canvas.pixels
    rows, columns = len(pixels) // _BLOCK, pixels.shape[1] // _BLOCK
    # Numbers that the square grid has lost are left out.
    numbers, cells = np.unique(visterms, return_inverse=True)
    planes = (visterms == numbers[:, None, None]).astype(np.float32)
    masks = (cv2.resize(plane, (columns, rows), interpolation=cv2.INTER_AREA) for plane in planes)
    weights = np.array([cv2.GaussianBlur(mask, (0, 0), _BLUR).ravel() for mask in masks])
    weights /= weights.sum(1, keepdims=True)

    sift = np.pad(canvas.dense, ((1, 2), (1, 2), (0, 0)), "edge").reshape(rows * columns, -1)
    mean, spread = _moments(weights, sift)
    down, across = (np.indices((rows, columns)).reshape(2, -1) + 0.5) / [[rows], [columns]]
    place = weights @ np.stack([down, np.abs(across - 0.5)], axis=1)
    votes = weights @ cedd.block_votes(pixels, _BLOCK)
    small = cv2.resize(pixels, (columns, rows), interpolation=cv2.INTER_AREA)
    lab, lab_spread = _moments(weights, cv2.cvtColor(small, cv2.COLOR_RGB2LAB).reshape(-1, 3) / 255)
    colours = np.cbrt(votes / votes.sum(1, keepdims=True))
    # At these scales texture and colour count alike, and unrelated visterms lie about 1 apart.
    parts = [1.9 * mean, 1.9 * spread, 0.75 * place, 0.4 * colours, (lab - 0.5) * [1, 3, 3], lab_spread * [2, 4, 4]]
    return Pieces.of(cells.reshape(visterms.shape), np.hstack(parts))


def _moments(weights: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean = weights @ values
    return mean, np.sqrt((weights @ values**2 - mean**2).clip(0))
