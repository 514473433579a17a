"""The verified matches between the query's parts and a labelled photo: sections 4.3 and 5.3 of the paper."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from annotation.methods.annor import equations
from indexing.features import tiles
from indexing.features.description import Parts
from indexing.features.sift import Keypoints, histograms
from indexing.lsh.tanimoto import KEYPOINT_MATCH, TILE_MATCH, tanimoto


@dataclass(frozen=True)
class Match:
    part: int  # The number of the query's visterm or tile.
    probability: float  # By equation 4 or 7.
    covered: float  # The share of the query's keypoints or tiles that it accounts for.


def drawn_visterm(photo: Parts, mask: np.ndarray) -> Parts:
    """What lies within a square mask, as one visterm: its keypoints, and the tiles that it covers best."""
    points, descriptors = photo.keypoints.points, photo.keypoints.descriptors
    across, down = (points.T.astype(float) * len(mask)).astype(int).clip(0, len(mask) - 1)
    inside = mask[down, across]
    cover = mask.reshape(tiles.SIDE, -1, tiles.SIDE, len(mask) // tiles.SIDE).mean((1, 3)).ravel()
    keypoints = Keypoints(points[inside], np.zeros(inside.sum(), np.uint8), descriptors[inside])
    return replace(photo, keypoints=keypoints, tiles=photo.tiles[cover > cover.max() / 2])


def visterm_matches(query: Parts, other: Parts, tags: int) -> Iterator[Match]:
    """One for each pair of visterms with similar keypoints."""
    mine, theirs = query.keypoints, other.keypoints
    similarity = tanimoto(histograms(mine.descriptors), histograms(theirs.descriptors))
    (matched,) = np.nonzero(similarity.max(1, initial=0) >= KEYPOINT_MATCH)
    pairs: dict[tuple[int, int], list[float]] = {}
    for keypoint in matched:
        partner = similarity[keypoint].argmax()
        pair = int(mine.visterms[keypoint]), int(theirs.visterms[partner])
        pairs.setdefault(pair, []).append(float(similarity[keypoint, partner]))
    for (visterm, similar), values in pairs.items():
        area = float(np.ptp(theirs.points[theirs.visterms == similar], axis=0).prod())
        keypoints = int((mine.visterms == visterm).sum())
        probability = equations.visterm_probability(sum(values), keypoints, area, tags)
        yield Match(visterm, probability, len(values) / len(mine.points))


def tile_matches(query: Parts, other: Parts, tags: int) -> Iterator[Match]:
    """One for each of the query's tiles that is similar to any of the other's."""
    similarity = tanimoto(query.tiles, other.tiles)
    for tile, total in enumerate(similarity.sum(1, where=similarity >= TILE_MATCH).tolist()):
        if total:
            yield Match(tile, equations.tile_probability(total, len(other.tiles), tags), 1 / len(query.tiles))
