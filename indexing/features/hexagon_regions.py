"""What CMRM knows of a photo: its regions, each with the 27 features of SAIAPR TC-12."""

import zlib

import cv2
import numpy as np
from PIL import Image

from indexing.features.hexagons import EDGES, HEXAGONS, SIDE, lab_of, means, segment

# Area, boundary ÷ area, width, height and convexity; the mean and deviation of x and y; then the mean, deviation
# and skewness of R, G, B, L, a and b.
LENGTH = 27
_CENTRES = means(HEXAGONS.ravel(), np.indices((SIDE, SIDE))[::-1].reshape(2, -1).T).astype(np.float32)


def measure(image: Image.Image) -> bytes:
    pixels = np.asarray(image.resize((SIDE, SIDE), Image.Resampling.BILINEAR))
    lab = lab_of(pixels)
    cells = segment(lab)
    features = np.hstack([_shapes(cells), _colours(cells[HEXAGONS].ravel(), np.dstack([pixels, lab]).reshape(-1, 6))])
    return bytes([len(features)]) + features.astype("<f2").tobytes() + zlib.compress(cells.tobytes())


def features_of(blob: bytes) -> np.ndarray:
    """(regions, LENGTH)"""
    return np.frombuffer(blob, "<f2", blob[0] * LENGTH, 1).reshape(-1, LENGTH)


def map_of(blob: bytes) -> np.ndarray:
    """The region of each pixel of a square that spans the photo."""
    return np.frombuffer(zlib.decompress(blob[1 + 2 * blob[0] * LENGTH :]), np.uint8)[HEXAGONS]


def _shapes(cells: np.ndarray) -> np.ndarray:
    sizes, ends = np.bincount(cells), cells[EDGES]
    boundary = 6 * sizes - 2 * np.bincount(ends[0, ends[0] == ends[1]], minlength=len(sizes))
    rows = []
    for centres in np.split(_CENTRES[np.argsort(cells, kind="stable")], sizes.cumsum()[:-1]):
        hull = cv2.convexHull(centres)
        # The hull runs through the cells' centres, and their outer halves lie beyond it.
        filled = 8 * len(centres) / (cv2.contourArea(hull) + 1.5 * cv2.arcLength(hull, True) + 8)
        rows.append([*np.divide(cv2.boundingRect(hull)[2:], SIDE), min(filled, 1)])
    centre = means(cells, _CENTRES)
    spread = np.sqrt(means(cells, (_CENTRES - centre[cells]) ** 2))
    return np.column_stack([sizes / len(cells), boundary / sizes / 6, rows, centre / SIDE, spread / SIDE])


def _colours(regions: np.ndarray, colours: np.ndarray) -> np.ndarray:
    mean = means(regions := regions.astype(np.intp), colours).astype(np.float32)
    offsets = colours - mean[regions]
    squares = offsets * offsets
    return np.hstack([mean, np.sqrt(means(regions, squares)), np.cbrt(means(regions, squares * offsets))])
