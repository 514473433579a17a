"""A photo as a 4×4 grid of tiles, and the summary of their colours."""

import numpy as np
from PIL import Image

from indexing.features.cedd import BINS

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
