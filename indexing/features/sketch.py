"""A tiny grey picture of the photo, for checking copies, and the layout of its detail, for finding them."""

import cv2
import numpy as np
from PIL import Image

from indexing.arrays import unit

SIDE = 64
_CELLS = 8
LAYOUT_LENGTH = _CELLS**2
LAYOUT_NORM = 256


def sketch(image: Image.Image) -> np.ndarray:
    """(64, 64) bytes whatever the photo's shape, stretched to full contrast unless it is nearly flat."""
    grey = np.asarray(image.convert("F").resize((SIDE, SIDE), Image.Resampling.BICUBIC))
    return np.rint((grey - grey.min()) * 255 / max(np.ptp(grey), 16)).astype(np.uint8)


def detail(picture: np.ndarray) -> np.ndarray:
    """What a slight blur would take from a sketch."""
    grey = picture.astype(np.float32)
    return grey - cv2.GaussianBlur(grey, (0, 0), 1)


def layout(picture: np.ndarray) -> np.ndarray:
    """Where a sketch has more detail than its surroundings, in whole numbers. Filters leave that in place.

    The arithmetic is exact, so that every machine derives the same hash keys from a stored sketch.
    """
    grey = picture.astype(int)
    energy = np.abs(4 * grey[4:-4, 4:-4] - grey[3:-5, 4:-4] - grey[5:-3, 4:-4] - grey[4:-4, 3:-5] - grey[4:-4, 5:-3])
    cells = np.rint(4 * np.sqrt(energy.reshape(_CELLS, 7, _CELLS, 7).sum((1, 3))))
    around = cv2.boxFilter(cells, -1, (5, 5), normalize=False)
    return np.rint(LAYOUT_NORM * unit((25 * cells - around).ravel()))
