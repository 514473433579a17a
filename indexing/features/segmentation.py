"""Visterms: the regions found by graph-based segmentation (Felzenszwalb and Huttenlocher, 2004)."""

import cv2
import numpy as np

# Regions are kept on a grid of this many cells a side, whatever the photo's shape.
GRID = 48


def segment(pixels: np.ndarray) -> np.ndarray:
    """Canonical RGB pixels to a map of visterm numbers, from 0, at half that size."""
    half = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    # With 60 pixels or more to a region, the numbers fit in a byte.
    segmenter = cv2.ximgproc.segmentation.createGraphSegmentation(sigma=0.6, k=300, min_size=60)
    return segmenter.processImage(half).astype(np.uint8)


def stretch(visterms: np.ndarray, width: int, height: int) -> np.ndarray:
    return cv2.resize(visterms, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)


def interior(visterms: np.ndarray) -> np.ndarray:
    """Whether each pixel is in the same visterm as the four beside it."""
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    return cv2.morphologyEx(visterms, cv2.MORPH_GRADIENT, cross) == 0
