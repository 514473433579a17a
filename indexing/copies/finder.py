"""Copies of a photo: proposed by hashing, aligned by keypoints, and confirmed on pixels."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from indexing.batches import batches
from indexing.copies.agreement import agreement
from indexing.copies.alignment import align
from indexing.features.description import Description, Parts
from indexing.features.sketch import layout, sketch
from indexing.geometry import Geometry, move, overlap, polygon
from indexing.lsh.probing import Allowed, everything
from indexing.photo_index import PhotoIndex
from indexing.stores.base import Store

# The least agreement of a copy. A second shot of a scene agrees well once it is moved into place, less as it
# lies, and always aligns by keypoints. So the most is forgiven where a filter has left no keypoints to align.
_MOVED, _IN_PLACE, _FILTERED = 0.85, 0.7, 0.6
_CERTAIN = 0.95
_ABOVE_CHANCE = 0.3
# Candidates are checked so many at a time. Mirror images are rare, so they get less time.
_SPARE, _SPARE_MIRRORED = 16, 6


@dataclass(frozen=True)
class Copy:
    """What both photos show is `overlap` in shares of the query, and `overlap_in_copy` in the copy's."""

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
        asked = None if isinstance(photo, Image.Image) else photo

        def others(ids: Collection[int]) -> list[int]:
            return [other for other in allowed(ids) if other != asked]

        query = self.index.description(photo)
        mirrored = replace(query, parts=query.parts.mirrored())
        found = {copy.photo: copy for copy in self._search(query, others, top, _SPARE)}
        for copy in self._search(mirrored, others, top, _SPARE_MIRRORED):
            if copy.score >= _IN_PLACE:
                found.setdefault(copy.photo, replace(copy, overlap=_flipped(copy.overlap)))
        return sorted(found.values(), key=lambda copy: -copy.score)[:top]

    def glance(
        self, photo: Image.Image | int, alike: Callable[[np.ndarray], Collection[int]], suspects: Collection[int]
    ) -> list[Copy]:
        """The copies among `suspects`, and those that keep the frame among the photos `alike` its layout.

        With neither, no keypoints are computed.
        """
        # Only its parts are read: a worker may be in the midst of storing the rest.
        stored = None if isinstance(photo, Image.Image) else self.index.parts([photo]).get(photo)
        if isinstance(photo, Image.Image):
            mine = sketch(photo)
        elif stored:
            mine = stored.sketch
        else:
            return []
        candidates = {
            other: parts
            for other, parts in self.index.parts(sorted({*alike(layout(mine)), *suspects})).items()
            if other in suspects or agreement(mine, parts.sketch, np.eye(3)) >= _FILTERED
        }
        return _verified(stored or self.index.description(photo).parts, candidates) if candidates else []

    def _search(self, query: Description, allowed: Allowed, top: int, spare: int) -> Iterator[Copy]:
        """Each table's candidates are checked `spare` at a time, until a batch has no copy."""
        checked: dict[int, Copy | None] = {}
        # The layout finds filtered copies, which may keep no keypoint. Keypoints find crops and turns.
        for table in ("layout", "keypoints"):
            for batch in batches(self.index.candidates(query, [table], allowed, top + spare), spare):
                for photo, parts in self.index.parts([each for each in batch if each not in checked]).items():
                    hopeful = table == "layout" or align(query.parts, parts) is not None
                    checked[photo] = _check(query.parts, photo, parts) if hopeful else None
                if not any(map(checked.get, batch)):
                    break
        return filter(None, checked.values())


def _verified(query: Parts, candidates: Mapping[int, Parts]) -> list[Copy]:
    checked = (_check(query, other, parts) for other, parts in candidates.items())
    return sorted(filter(None, checked), key=lambda copy: -copy.score)


def _check(query: Parts, photo: int, other: Parts) -> Copy | None:
    motion, least = np.eye(3), _FILTERED
    score = agreement(query.sketch, other.sketch, motion)
    if score < _CERTAIN and (aligned := align(query, other)) is not None:
        least = _IN_PLACE
        if (moved := agreement(query.sketch, other.sketch, aligned)) > max(score, _MOVED):
            score, motion = moved, aligned
    if score < least or (score < _MOVED and score - _agreement_by_chance(query, other) < _ABOVE_CHANCE):
        return None
    corners = overlap(motion)
    return Copy(photo, score, polygon(corners), polygon(move(corners, motion)))


def _flipped(shape: Geometry) -> Geometry:
    return polygon(np.array(shape["coordinates"][0][:0:-1]) * (-1, 1) + (1, 0))


def _agreement_by_chance(query: Parts, other: Parts) -> float:
    """Pages of text, shelves and fences agree nearly as well when slid along their lines. A copy does not."""
    slides = (np.array([[1, 0, x], [0, 1, y], [0, 0, 1]]) for x, y in ((0.1, 0), (0, 0.1)))
    return max(agreement(query.sketch, other.sketch, slide) for slide in slides)
