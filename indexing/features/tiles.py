"""A photo as a 4×4 grid of tiles, and the summary of their colours."""

import numpy as np
from PIL import Image

from indexing.arrays import unit
from indexing.features.cedd import BINS, dequantise

SIDE = 4
COLOUR_LENGTH = (2 + SIDE) * BINS
# The root mean square distance between the colour summaries of unrelated photos.
COLOUR_SPREAD = 420


def canonical(image: Image.Image) -> np.ndarray:
    """RGB pixels at 192×128, or 128×192 for a portrait, so that textures compare across photo sizes."""
    size = (192, 128) if image.width >= image.height else (128, 192)
    return np.asarray(image.resize(size, Image.Resampling.BICUBIC))


def cut(pixels: np.ndarray) -> np.ndarray:
    """Canonical pixels to (16, height, width, 3), row by row."""
    height, width = pixels.shape[0] // SIDE, pixels.shape[1] // SIDE
    return pixels.reshape(SIDE, height, SIDE, width, 3).swapaxes(1, 2).reshape(-1, height, width, 3)


def colour_summary(histograms: np.ndarray) -> np.ndarray:
    """The tiles' CEDD histograms, averaged over the photo, its centre and each row, as signed bytes."""
    grid = histograms.reshape(SIDE, SIDE, BINS)
    pools = np.array([grid.mean((0, 1)), grid[1:-1, 1:-1].mean((0, 1)), *(0.4 * grid.mean(1))])
    # The root lets a small red flower count against a wide blue sky.
    return np.rint(127 * np.cbrt(pools)).astype(np.int8).ravel()


def tile_likeness(tiles: np.ndarray, summaries: np.ndarray) -> np.ndarray:
    """(photos, 16): how much of each tile's CEDD is in each colour summary, overall and in the tile's row."""
    pools = summaries.reshape(len(summaries), -1, BINS).astype(np.float32)
    roots = unit(np.sqrt(dequantise(tiles))).astype(np.float32).reshape(SIDE, SIDE, BINS)
    return np.einsum("rcb,prb->prc", roots, pools[:, :1] + pools[:, 2:]).reshape(len(summaries), -1)
