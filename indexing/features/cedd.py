"""The Colour and Edge Directivity Descriptor (Chatzichristofis and Boutalis, 2008), bin for bin as in LIRE.

A picture is cut into small blocks. Each votes for some of 6 texture classes and, fuzzily, 24 colours.
"""

from functools import cache

import numpy as np

BINS = 144
LEVELS = 8

# The share of the votes, in millionths, that each level stands for: a row for each texture class.
_PLAIN = (180.2, 23730.0, 61457.2, 113918.6, 179122.5, 260980.3, 341795.9, 554730.0)
_ROUGH = (209.3, 22490.6, 60250.9, 120705.8, 181128.1, 234132.1, 325660.6, 520702.2)
_STRAIGHT = (405.5, 4878.0, 10882.2, 18167.2, 27043.4, 38129.4, 52675.2, 79555.4)
_DIAGONAL = (968.9, 10725.2, 24161.2, 41555.9, 62895.6, 93066.3, 136976.1, 262897.9)
_SHARES = np.repeat([_PLAIN, _ROUGH, _STRAIGHT, _STRAIGHT, _DIAGONAL, _DIAGONAL], 24, axis=0) / 1e6
# Where red hands over to orange, then yellow, green, cyan, blue, magenta and red again, in degrees.
_HUES = ((5, 10), (35, 50), (70, 85), (150, 165), (195, 205), (265, 280), (315, 330))


def cedd(pixels: np.ndarray) -> np.ndarray:
    """RGB bytes (..., height, width, 3), at least 2×2, to levels 0 to 7 (..., 144)."""
    return quantise(histogram(pixels))


def quantise(shares: np.ndarray) -> np.ndarray:
    """The level nearest to each bin of a `histogram`."""
    return np.abs(shares[..., None] - _SHARES).argmin(-1).astype(np.uint8)


def dequantise(levels: np.ndarray) -> np.ndarray:
    """The share that each level stands for, with nothing for level 0."""
    return np.where(levels > 0, _SHARES[np.arange(BINS), levels], 0)


def histogram(pixels: np.ndarray) -> np.ndarray:
    """Each bin's share of the votes (..., 144), before it is rounded to a level."""
    classes, colours = _votes(_quarters(pixels))
    votes = (np.moveaxis(classes, 0, -2) @ np.moveaxis(colours, 0, -1)).reshape(*pixels.shape[:-3], BINS)
    return votes / votes.sum(-1, keepdims=True)


def block_votes(pixels: np.ndarray, side: int) -> np.ndarray:
    """(blocks, 144): the votes of each block of `side` pixels, row by row, for pooling over any shape."""
    classes, colours = _votes(_split(pixels, len(pixels) // side, pixels.shape[1] // side))
    return (classes[:, None].astype(np.float32) * colours.astype(np.float32)).reshape(BINS, -1).T


def _votes(quarters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    luma = 0.114 * quarters[2] + 0.587 * quarters[1] + 0.299 * quarters[0]
    return _classes(*np.floor(luma.mean(-1))), _colours(*np.floor(quarters.mean((1, -1))).astype(int))


def _quarters(pixels: np.ndarray) -> np.ndarray:
    height, width = pixels.shape[-3:-1]
    if min(height, width) < 40:
        return _split(pixels, height // 2, width // 2)
    blocks = 40 if min(height, width) >= 80 else 20
    return _split(pixels, blocks, blocks)


def _split(pixels: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """Rearrange to (channel, quarter, ..., block, pixel of the quarter)."""
    *batch, height, width, _ = pixels.shape
    tall, wide = height // rows // 2, width // columns // 2
    used = pixels[..., : rows * 2 * tall, : columns * 2 * wide, :]
    split = used.reshape(-1, rows, 2, tall, columns, 2, wide, 3).transpose(7, 2, 5, 0, 1, 4, 3, 6)
    return split.reshape(3, 4, *batch, rows * columns, tall * wide)


def _classes(a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray) -> np.ndarray:
    """Whether each block is plain, rough, horizontal, vertical or either diagonal, by its quarters' luma."""
    responses = np.abs([2 * (a - b - c + d), a + b - c - d, a - b + c - d, 2**0.5 * (a - d), 2**0.5 * (b - c)])
    strongest = responses.max(0)
    plain = strongest < 14
    relative = responses / np.maximum(strongest, 1)
    return np.array([plain, ~plain & (relative[0] > 0.68), *(~plain & (relative[1:] > 0.98))], float)


def _colours(red: np.ndarray, green: np.ndarray, blue: np.ndarray) -> np.ndarray:
    """Each block's votes for white, grey, black, and the light, plain and dark shades of seven hues."""
    hue, saturation, value = _hsv(red, green, blue)
    hues = _memberships(_HUES)[:, hue]
    pale, vivid = _memberships(((10, 75),))[:, saturation]
    low, middle, high = _memberships(((10, 75), (180, 220)))[:, value]

    def votes(strength: np.ndarray, tone: np.ndarray) -> np.ndarray:
        return np.minimum(hues, np.minimum(strength, tone))

    white, grey = votes(pale, high).sum(0), votes(pale, middle).sum(0)
    black = (votes(pale, low) + votes(vivid, low)).sum(0)
    tinted = votes(vivid, middle) + votes(vivid, high)
    tinted[0] += tinted[-1]  # Red lies at both ends of the circle.

    (weak, strong), (dim, bright) = (_memberships(((68, 188),))[:, axis] for axis in (saturation, value))
    dark = np.minimum(weak, dim) + np.minimum(strong, dim)
    shades = np.array([np.minimum(weak, bright), np.minimum(strong, bright), dark])
    return np.concatenate([[white, grey, black], (tinted[:-1, None] * shades).reshape(21, *hue.shape)])


def _hsv(red: np.ndarray, green: np.ndarray, blue: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """In whole numbers. The offsets 359, 119 and 239 are the reference implementation's."""
    value, least = np.max([red, green, blue], 0), np.min([red, green, blue], 0)
    spread = np.maximum(value - least, 1)
    hue = np.select(
        [value == red, value == green],
        [60 * (green - blue) // spread + 359 * (green < blue), 119 + 60 * (blue - red) // spread],
        239 + 60 * (red - green) // spread,
    )
    saturation = np.where(value > 0, 255 - 255 * (least / np.maximum(value, 1)), 0).astype(int)
    return hue, saturation, value


@cache
def _memberships(handovers: tuple[tuple[int, int], ...]) -> np.ndarray:
    """How far each of 0 to 360 belongs to each fuzzy set; a set gives way to the next across a handover."""
    passed = [np.interp(np.arange(361), handover, (0, 1)) for handover in handovers]
    return -np.diff([np.ones(361), *passed, np.zeros(361)], axis=0)
