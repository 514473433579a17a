"""SIFT keypoints (Lowe, 2004), each within one visterm."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from indexing.arrays import unit
from indexing.features.segmentation import interior, stretch

MOST = 256
LENGTH = 128
# Photos are brought within these areas: a larger one costs time, and its finest detail survives no edit.
_AREAS = (192 * 128, 384 * 256)
_LONGEST = 2048


@dataclass(frozen=True)
class Keypoints:
    """Strongest first. A descriptor is the square root of SIFT's histogram, in levels from 0 to 15."""

    points: np.ndarray  # (n, 2): x and y, in shares of the width and height.
    visterms: np.ndarray  # (n,)
    descriptors: np.ndarray  # (n, 128)


def keypoints(image: Image.Image, visterms: np.ndarray) -> Keypoints:
    """Up to 256, leaving out those on the edge of a visterm."""
    area = image.width * image.height
    size = np.rint(np.array(image.size) * (np.clip(area, *_AREAS) / area) ** 0.5).clip(16, _LONGEST)
    width, height = map(int, size)
    grey = np.asarray(image.convert("L").resize((width, height), Image.Resampling.BICUBIC))
    regions = stretch(visterms, width, height)

    # A quarter of the usual contrast threshold, so that mist and dusk have keypoints too.
    sift = cv2.SIFT.create(contrastThreshold=0.01, enable_precise_upscale=True)
    found, histograms = sift.detectAndCompute(grey, interior(regions).astype(np.uint8))
    # Large keypoints outlast blurring and shrinking.
    best = np.argsort([-point.response * point.size for point in found], kind="stable")[:MOST]
    centres = np.array([found[index].pt for index in best]).reshape(-1, 2) + 0.5
    roots = unit(np.sqrt(histograms[best])) if found else np.empty((0, LENGTH))
    return Keypoints(
        (centres / size).astype(np.float16),
        regions[centres[:, 1].astype(int), centres[:, 0].astype(int)],
        np.rint(40 * roots).clip(0, 15).astype(np.uint8),
    )


def histograms(descriptors: np.ndarray) -> np.ndarray:
    """Stored descriptors back to SIFT's own form, at unit length."""
    return unit(descriptors.astype(np.float32) ** 2)
