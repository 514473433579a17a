"""Sharing a photo's pixels out among the words that claim them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import cv2
import numpy as np

# The claim of "none of these words". No word is empty.
NOTHING = ""
# Pixels are shared out on a square grid of this side, and drawn to the photo's edges within this radius.
SIDE, _RADIUS = 192, 9
# A word's claim is its heat times this power of its score. One that was not asked about has the weight after it.
_TRUST, _UNASKED = 0.3, 0.4
# For a word that is surely there, a peak of this heat counts in full.
_WEAKEST = 0.08
# Under this heat a pixel is never a word's: the first where nothing says what the word is not, and the second
# where every teaching piece is known to show it or not.
_FAINT = 0.55, 0.25
# Over this heat a pixel is the word's, whatever else it is too.
_PLAIN = 0.75
# A separate part must reach this share of the hottest one's heat, or it is some other thing that nobody has named.
_SEED = 0.6
# The least share of a photo that is worth an outline. Without a region to say otherwise, a word that fills the
# second describes the photo as a whole.
_SPECK, _EVERYWHERE = 0.001, 0.9


@dataclass(frozen=True)
class Heat:
    """`grid` is near 1 where the word is. `known` is `Transfer.known`, and `drawn` says that regions taught it."""

    grid: np.ndarray
    known: float
    drawn: bool


def share_out(
    heats: Mapping[str, Heat], scores: Mapping[str, float], pixels: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    """For each word of `scores` that is somewhere, a grid like `pixels` that is above zero there."""
    weights = {word: (score + 1e-3) ** _TRUST for word, score in scores.items()}
    sharpen = cv2.ximgproc.createGuidedFilter(pixels, _RADIUS, 100).filter
    maps = {}
    for word, heat in heats.items():
        # A small thing warms its patches only a little. If it is known to be there, it is where they are warmest.
        full = float(np.clip(heat.grid.max(), 1 - (1 - _WEAKEST) * weights.get(word, 0), 1))
        maps[word] = sharpen(cv2.resize(heat.grid / full, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC))
    claims = {word: heat * weights.get(word, _UNASKED) for word, heat in maps.items()}
    second, first = np.sort([*claims.values(), *np.zeros((2, SIDE, SIDE), np.float32)], axis=0)[-2:]
    for word in (word for word in scores if word in maps):
        lead = claims[word] - np.where(claims[word] == first, second, first)
        warmth = maps[word] - np.interp(heats[word].known, (0, 1), _FAINT)
        margin = _seeded(np.maximum(np.minimum(lead, warmth), maps[word] - _PLAIN), maps[word])
        share = (margin > 0).mean()
        if share >= _SPECK and (heats[word].drawn or share < _EVERYWHERE):
            yield word, margin


def _seeded(margin: np.ndarray, heat: np.ndarray) -> np.ndarray:
    _, parts = cv2.connectedComponents((margin > 0).astype(np.uint8))
    hot = np.unique(parts[heat >= _SEED * heat[margin > 0].max(initial=0)])
    return np.where(np.isin(parts, [0, *hot]), margin, -margin)
