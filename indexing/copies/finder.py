"""Copies of a photo: proposed by hashing, aligned by keypoints, and confirmed on pixels."""

from collections.abc import Collection
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from indexing.copies.agreement import agreement
from indexing.copies.alignment import align
from indexing.features.description import Parts
from indexing.geometry import Geometry, polygon
from indexing.lsh.probing import Allowed, everything
from indexing.photo_index import PhotoIndex
from indexing.stores.base import Store

LEAST_AGREEMENT = 0.7
# Candidates checked from each table, beyond the number of copies asked for.
_SPARE = 16
_FRAME = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)


@dataclass(frozen=True)
class Copy:
    """The part that both photos show is `overlap` in shares of the query, and `overlap_in_copy` of the copy."""

    photo: int
    score: float  # How well the pixels agree there, up to 1.
    overlap: Geometry
    overlap_in_copy: Geometry


class CopyFinder:
    """Reads the `PhotoIndex` in a store."""

    def __init__(self, store: Store) -> None:
        self.index = PhotoIndex(store)

    def find(self, photo: Image.Image | int, allowed: Allowed = everything, top: int = 20) -> list[Copy]:
        """Up to `top` permitted copies of an image, or of an indexed photo other than itself. Best first."""

        def others(ids: Collection[int]) -> list[int]:
            return [other for other in allowed(ids) if not (isinstance(photo, int) and other == photo)]

        query = self.index.description(photo)
        # Keypoints find crops and turns. The layout finds filtered copies, which may keep no keypoint.
        by_keypoints = self.index.candidates(query, ["keypoints"], others, top + _SPARE)
        by_layout = self.index.candidates(query, ["layout"], others, top + _SPARE)
        candidates = self.index.parts(sorted({*by_keypoints, *by_layout}))
        checked = (_check(query.parts, other, parts) for other, parts in candidates.items())
        return sorted(filter(None, checked), key=lambda copy: -copy.score)[:top]


def _check(query: Parts, photo: int, other: Parts) -> Copy | None:
    score, motion = agreement(query.sketch, other.sketch, np.eye(3)), np.eye(3)
    if score < 0.95 and (aligned := align(query, other)) is not None:
        moved = agreement(query.sketch, other.sketch, aligned)
        if moved > score:
            score, motion = moved, aligned
    if score < LEAST_AGREEMENT:
        return None
    _, shared = cv2.intersectConvexConvex(_FRAME, _move(_FRAME, np.linalg.inv(motion)))
    corners = shared.reshape(-1, 2)
    return Copy(photo, score, polygon(corners), polygon(_move(corners, motion)))


def _move(points: np.ndarray, motion: np.ndarray) -> np.ndarray:
    return (points @ motion[:2, :2].T + motion[:2, 2]).astype(np.float32)
