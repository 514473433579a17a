"""Five of MPEG-7's visual descriptors. They follow the standard's design, but not its bit streams.

Each takes the photo squeezed to a square, and gives numbers that are compared by their Euclidean distance.
"""

from functools import cache

import cv2
import numpy as np
from PIL import Image
from scipy.fft import dctn, fft2, ifft2

SIDE = 128
# HMMD: where each band of max − min begins, and its numbers of hues and of sums. That makes 128 colours.
_BANDS, _HUES, _SUMS = np.array([0, 6, 20, 60, 110]), np.array([1, 4, 8, 8, 8]), np.array([16, 4, 4, 4, 4])
_ZIGZAG = [0, 1, 8, 16, 9, 2]
# On a block's four quarters: vertical, horizontal, the two diagonals, and no direction.
_EDGES = np.array(
    [[1, -1, 1, -1], [1, 1, -1, -1], [2**0.5, 0, 0, -(2**0.5)], [0, 2**0.5, -(2**0.5), 0], [2, -2, -2, 2]]
)
_LEAST_EDGE = 11


def measure(image: Image.Image) -> bytes:
    pixels = np.asarray(image.convert("RGB").resize((SIDE, SIDE), Image.Resampling.BILINEAR, reducing_gap=2))
    return np.concatenate([weight * describe(pixels) for describe, weight in _WEIGHTS.items()]).astype("<f2").tobytes()


def scalable_colour(pixels: np.ndarray) -> np.ndarray:
    """The Haar transform of a histogram of 16 hues, 4 saturations and 4 values."""
    counts = cv2.calcHist([cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV_FULL)], [0, 1, 2], None, [16, 4, 4], [0, 256] * 3)
    sums, differences = np.sqrt(counts.ravel() / counts.sum()), []
    while len(sums) > 1:
        differences.append((sums[::2] - sums[1::2]) / 2**0.5)
        sums = (sums[::2] + sums[1::2]) / 2**0.5
    return np.concatenate([sums, *reversed(differences)])


def colour_structure(pixels: np.ndarray) -> np.ndarray:
    """For each HMMD colour, the root of the share of 8×8 windows that hold it."""
    high, low = pixels.max(2).astype(int), pixels.min(2).astype(int)
    band = _BANDS.searchsorted(high - low, "right") - 1
    hue = cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV_FULL)[..., 0] * _HUES[band] // 256
    colours = np.r_[0, np.cumsum(_HUES * _SUMS)][band] + hue * _SUMS[band] + (high + low) * _SUMS[band] // 512
    shares, window = np.zeros(_HUES @ _SUMS), np.ones((8, 8), np.uint8)
    for colour in np.unique(colours):
        shares[colour] = cv2.dilate((colours == colour).view(np.uint8), window)[4:-3, 4:-3].mean()
    return np.sqrt(shares)


def colour_layout(pixels: np.ndarray) -> np.ndarray:
    """The lowest cosine coefficients of an 8×8 thumbnail: six of luma, and three of each chroma."""
    small = cv2.cvtColor(cv2.resize(pixels, (8, 8), interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2YCrCb) / 255
    found = dctn(small, axes=(0, 1), norm="ortho").reshape(64, 3)[_ZIGZAG]
    return np.concatenate([found[:, 0], 2 * found[:3, 1:].ravel()])


def edge_histogram(pixels: np.ndarray) -> np.ndarray:
    """In each cell of a 4×4 grid, then overall, the root of the share of blocks with each of five edges."""
    luma = cv2.resize(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), (64, 64), interpolation=cv2.INTER_AREA)
    strengths = np.abs(luma.reshape(32, 2, 32, 2).transpose(0, 2, 1, 3).reshape(32, 32, 4) @ _EDGES.T)
    edges = np.eye(5)[strengths.argmax(2)] * (strengths.max(2, keepdims=True) >= _LEAST_EDGE)
    cells = edges.reshape(4, 8, 4, 8, 5).mean((1, 3)).reshape(16, 5)
    return np.sqrt(np.r_[cells.ravel(), 25 * cells.mean(0)])


def homogeneous_texture(pixels: np.ndarray) -> np.ndarray:
    """Luma's mean and deviation, then the log of the mean and deviation of the energy in 30 Gabor channels."""
    luma = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    energy = np.abs(ifft2(fft2(luma - luma.mean()) * _gabor_bank())).reshape(30, -1) ** 2
    return np.r_[luma.mean() / 32, luma.std() / 16, np.log1p(energy.mean(1)), np.log1p(energy.std(1))]


@cache
def _gabor_bank() -> np.ndarray:
    """Five octaves by six directions. Neighbours cross at half their height."""
    y, x = np.meshgrid(*[2 * np.fft.fftfreq(SIDE)] * 2, indexing="ij")
    centres, directions = 0.75 / 2 ** np.arange(5)[:, None, None, None], np.radians(np.arange(0, 180, 30))
    turns = np.angle((x + 1j * y) * np.exp(-1j * directions[:, None, None]))
    return (0.5 ** ((3 * np.hypot(x, y) / centres - 3) ** 2 + (turns / np.radians(15)) ** 2)).astype(np.float32)


# Chosen on a fold of Corel5K's training split. Unrelated photos are about 1 apart.
_WEIGHTS = {
    scalable_colour: 0.51,
    colour_structure: 0.22,
    colour_layout: 0.14,
    edge_histogram: 0.23,
    homogeneous_texture: 0.042,
}
