"""Equations 4 to 9 of the ANNOR paper, as printed."""

from collections.abc import Mapping, Sequence
from math import log2


def visterm_probability(similarity: float, keypoints: int, area: float, tags: int) -> float:
    """Equation 4: that the `tags` of a similar visterm's photo describe a visterm with so many `keypoints`.

    `similarity` is summed over the matches. `area` is the share of that photo within its keypoints' box.
    """
    return similarity / keypoints * area / tags


def importance(position: int) -> float:
    """Equation 5, read as its worked examples read it. A photo's first tag is at position 1."""
    return 1 / log2(1 + position)


def tile_probability(similarity: float, tiles: int, tags: int) -> float:
    """Equation 7: that a photo's `tags` describe a tile. `similarity` is summed over its matching `tiles`."""
    return similarity / tiles / tags


def tag_probability(probabilities: Sequence[float]) -> float:
    """Equations 6 and 8, and the step from parts to the whole photo: the mean."""
    return sum(probabilities) / len(probabilities)


def cooccurrence_ranks(together: Mapping[str, Sequence[int]]) -> dict[str, float]:
    """Equation 9, scaled so that the best is 1. A word comes with how often it met each of the others.

    The equation divides by zero for a word that met none. That ranks 0, unless all do.
    """
    ranks = {word: len(together) * sum(counts) / max(sum(map(bool, counts)), 1) for word, counts in together.items()}
    best = max(ranks.values(), default=0)
    return {word: rank / best if best else 1 for word, rank in ranks.items()}
