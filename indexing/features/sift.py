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

    def mirrored(self) -> "Keypoints":
        """As in the photo's mirror image, where a descriptor's rows and directions run the other way."""
        cells = self.descriptors.reshape(-1, 4, 4, 8)[:, ::-1, :, -np.arange(8)]
        return Keypoints(self.points * (-1, 1) + (1, 0), self.visterms, cells.reshape(-1, LENGTH))


def keypoints(image: Image.Image, visterms: np.ndarray) -> Keypoints:
    """Up to 256, leaving out those on the edge of a visterm."""
    area = image.width * image.height
    size = np.rint(np.array(image.size) * (np.clip(area, *_AREAS) / area) ** 0.5).clip(16, _LONGEST)
    width, height = map(int, size)
    grey = np.asarray(image.convert("L").resize((width, height), Image.Resampling.BICUBIC))
    regions = stretch(visterms, width, height)

    found, histograms = _strongest(grey, interior(regions).astype(np.uint8))
    centres = np.array([point.pt for point in found]).reshape(-1, 2) + 0.5
    roots = unit(np.sqrt(histograms))
    return Keypoints(
        (centres / size).astype(np.float16),
        regions[centres[:, 1].astype(int), centres[:, 0].astype(int)],
        np.rint(40 * roots).clip(0, 15).astype(np.uint8),
    )


def histograms(descriptors: np.ndarray) -> np.ndarray:
    """Stored descriptors back to SIFT's own form, at unit length."""
    return unit(descriptors.astype(np.float32) ** 2)


def _strongest(grey: np.ndarray, mask: np.ndarray) -> tuple[list[cv2.KeyPoint], np.ndarray]:
    # A quarter of the usual contrast threshold, so that mist and dusk have keypoints too.
    sift = cv2.SIFT.create(contrastThreshold=0.01, enable_precise_upscale=True)
    # A large photo has several times too many. Describing only the best repays blurring it a second time.
    found, every = sift.detectAndCompute(grey, mask) if grey.size < 2 * _AREAS[0] else (sift.detect(grey, mask), None)
    # Large keypoints outlast blurring and shrinking.
    order = np.argsort([-point.response * point.size for point in found], kind="stable")[:MOST]
    best = [found[index] for index in order]
    if every is not None:
        return best, every[order]
    # Without a keypoint in the doubled octave, OpenCV would blur from another start than it did to find them.
    doubled = cv2.KeyPoint(0, 0, size=1, angle=0, octave=1 << 8 | 0xFF)
    return best, sift.compute(grey, [*best, doubled])[1][:-1]
