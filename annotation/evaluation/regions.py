"""How well tags' outlines match people's regions: the mean, over words, of the intersection over the union."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from shapely import Polygon

from annotation.regions.geometry import Shape, union
from indexing.errors import AnnorError


@dataclass(frozen=True)
class RegionMetrics:
    """`mean_iou` and `by_word` count only pixels that have some label, as is usual for MSRC."""

    photos: int
    words: int
    mean_iou: float
    mean_iou_all_pixels: float
    pixel_accuracy: float
    by_word: dict[str, float]


def score_regions(answers: Iterable[tuple[Mapping[str, Shape], Mapping[str, Shape]]]) -> RegionMetrics:
    """From each photo's true and predicted area of each word. Areas are summed over the photos before dividing."""
    sums: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(4))
    photos = 0
    for truth, predicted in answers:
        photos += 1
        labelled = union(truth.values())
        for word in truth.keys() | predicted.keys():
            true, given = truth.get(word, Polygon()), predicted.get(word, Polygon())
            sums[word] += true.area, (true & given).area, (given & labelled).area, given.area
    if not (words := sorted(word for word in sums if sums[word][0])):
        raise AnnorError("No test photo has a region of a word from the vocabulary, so there is nothing to measure.")
    true, right, given_labelled, given = np.array([sums[word] for word in words]).T
    ious = right / (true + given_labelled - right)
    return RegionMetrics(
        photos=photos,
        words=len(words),
        mean_iou=round(float(ious.mean()), 4),
        mean_iou_all_pixels=round(float(np.mean(right / (true + given - right))), 4),
        pixel_accuracy=round(float(right.sum() / true.sum()), 4),
        by_word=dict(zip(words, ious.round(4).tolist(), strict=True)),
    )
