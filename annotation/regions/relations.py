"""Where regions lie to one another, in SAIAPR TC-12's terms. Each pair has one relation of each of three kinds."""

from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np
from shapely.affinity import scale

from annotation.regions.geometry import Shape
from annotation.regions.masks import to_mask

RELATIONS = ("adjacent", "disjoint", "beside", "x-aligned", "above", "below", "y-aligned")
# Regions are compared as square masks of this side, whatever the photo's shape.
SIDE = 64
_OBJECT = 0.3
_PLACES = np.indices((SIDE, SIDE), np.float32).reshape(2, -1).T


def mask_of(shape: Shape, width: int, height: int) -> np.ndarray:
    """A shape that is too small or thin for any cell still gets one."""
    scaled = scale(shape, SIDE / width, SIDE / height, origin=(0, 0))
    mask, inside = to_mask(scaled, SIDE, SIDE), scaled.representative_point()
    mask[min(int(inside.y), SIDE - 1), min(int(inside.x), SIDE - 1)] = True
    return mask


def objects(mask: np.ndarray) -> list[np.ndarray]:
    """The separate parts of a predicted mask, without those that are small beside the largest."""
    _, parts = cv2.connectedComponents(mask.astype(np.uint8))
    areas = np.bincount(parts.ravel())[1:]
    return [parts == each + 1 for each in np.flatnonzero(areas >= _OBJECT * areas.max())]


def relations(some: Sequence[np.ndarray], others: Sequence[np.ndarray]) -> list[str]:
    """Those that any of the first regions has to any of the others. No mask may be empty."""
    (centres, spreads), (their_centres, their_spreads) = _moments(some), _moments(others)
    # Centres are apart if they differ by more than the regions spread, so that it means the same at any size.
    down, across = np.moveaxis((centres[:, None] - their_centres) / np.sqrt(spreads[:, None] + their_spreads), 2, 0)
    grown = [cv2.dilate(mask.astype(np.uint8), np.ones((5, 5), np.uint8)) for mask in some]
    touch = _flat(grown) @ _flat(others).T > 0
    holds = (touch, ~touch, abs(across) >= 1, abs(across) < 1, down <= -1, down >= 1, abs(down) < 1)
    return [name for name, pairs in zip(RELATIONS, holds, strict=True) if pairs.any()]


def among(regions: Sequence[tuple[str, Shape]], width: int, height: int) -> dict[tuple[str, str], list[str]]:
    """Of each word's regions to each other word's, on a photo of this size."""
    masks = defaultdict(list)
    for word, shape in regions:
        masks[word].append(mask_of(shape, width, height))
    return {(one, other): relations(masks[one], masks[other]) for one in masks for other in masks if one != other}


def _flat(masks: Sequence[np.ndarray]) -> np.ndarray:
    return np.array(masks, np.float32).reshape(len(masks), -1)


def _moments(masks: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of each one's y and x."""
    weights = (flat := _flat(masks)) / flat.sum(1, keepdims=True)
    centres = weights @ _PLACES
    return centres, weights @ _PLACES**2 - centres**2 + 1 / 12
