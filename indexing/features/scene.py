"""What JEC knows of a photo: colours, textures, the scene's gist, and the colours of its salient regions."""

from collections.abc import Iterator
from functools import cache
from math import prod

import cv2
import numpy as np
from PIL import Image
from scipy import fft

_SIDE, _SMALL, _MARGIN = 128, 64, 8
# The bins of each channel, and the range that they span. Few photos have a and b outside theirs.
_SPACES = {
    "rgb": (cv2.COLOR_RGB2BGR, [8, 8, 8], [0, 256] * 3),
    "hsv": (cv2.COLOR_RGB2HSV_FULL, [16, 6, 6], [0, 256] * 3),
    "lab": (cv2.COLOR_RGB2Lab, [5, 12, 12], [0, 256, 92, 188, 84, 204]),
}
# A photo's bytes are these features in a row.
LENGTHS = {
    **{prefix + name: prod(bins) for name, (_, bins, _) in _SPACES.items() for prefix in ("", "salient ")},
    **{"gabor": 192, "haar": 144, "gabor phase": 192, "haar sign": 144, "gist": 384},
}


def measure(image: Image.Image) -> bytes:
    pixels = np.asarray(image.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR))
    small = cv2.resize(pixels, (_SMALL, _SMALL), interpolation=cv2.INTER_AREA).astype(np.float32)
    grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
    waves, details, gist = _gabor(grey, 3, 4), _haar(small), _gabor(_local_contrast(grey), 4, 6)
    # Each is brought to between 0 and 1. Under a square root, one large area does not drown out the rest.
    features = [
        *map(np.sqrt, _histograms(pixels)),
        np.sqrt(_pooled(np.abs(waves)) / 64),
        np.sqrt(_pooled(np.abs(details)) / 256),
        np.angle(_pooled(waves)) / (2 * np.pi) + 0.5,
        np.sign(_pooled(details)) / 2 + 0.5,
        np.sqrt(_pooled(np.abs(gist))),
    ]
    return np.rint(255 * np.concatenate(features).clip(0, 1)).astype(np.uint8).tobytes()


def _histograms(pixels: np.ndarray) -> Iterator[np.ndarray]:
    salient = _salient(pixels)
    for code, bins, spans in _SPACES.values():
        colours = cv2.cvtColor(pixels, code).clip(spans[::2], np.subtract(spans[1::2], 1)).astype(np.uint8)
        for mask in (None, salient):
            counts = cv2.calcHist([colours], [0, 1, 2], mask, bins, spans).ravel()
            yield counts / max(counts.sum(), 1)


def _salient(pixels: np.ndarray) -> np.ndarray:
    """By the spectral residual (Hou and Zhang, 2007)."""
    saliency = cv2.saliency.StaticSaliencySpectralResidual.create().computeSaliency(pixels)[1]
    return (saliency > saliency.mean()).astype(np.uint8)


def _local_contrast(grey: np.ndarray) -> np.ndarray:
    """Without the lighting, as the gist asks (Oliva and Torralba, 2001)."""
    detail = (light := np.log1p(grey)) - cv2.GaussianBlur(light, (0, 0), 4)
    return detail / (0.2 + np.sqrt(cv2.GaussianBlur(detail * detail, (0, 0), 4)))


def _gabor(grey: np.ndarray, scales: int, directions: int) -> np.ndarray:
    spectrum = fft.fft2(np.pad(grey - grey.mean(), _MARGIN, "symmetric"))
    return fft.ifft2(spectrum * _filters(scales, directions))[:, _MARGIN:-_MARGIN, _MARGIN:-_MARGIN]


@cache
def _filters(scales: int, directions: int) -> np.ndarray:
    across, down = np.meshgrid(*[fft.fftfreq(_SMALL + 2 * _MARGIN)] * 2)
    radial = [(np.hypot(across, down) / (0.3 / 1.85**scale) - 1) ** 2 for scale in range(scales)]
    turns = [np.angle((across + 1j * down) * np.exp(1j * np.pi * each / directions)) for each in range(directions)]
    return np.array([np.exp(-3.5 * ring - directions**2 / 10 * turn**2) for ring in radial for turn in turns], "f4")


def _haar(colours: np.ndarray) -> np.ndarray:
    """The horizontal, vertical and diagonal detail of each channel."""
    a, b, c, d = (colours[y::2, x::2].transpose(2, 0, 1) for y in (0, 1) for x in (0, 1))
    return np.concatenate([a + b - c - d, a - b + c - d, a - b - c + d])


def _pooled(planes: np.ndarray) -> np.ndarray:
    """The means of each plane on a 4×4 grid."""
    block = planes.shape[1] // 4
    return planes.reshape(-1, 4, block, 4, block).sum(2).sum(3).ravel() / block**2
