"""COCO's run-length masks: runs of outside and inside in turn, down each column, as a list or a packed string."""

from typing import Any

import numpy as np

from annotation.regions.geometry import BadGeometryError, Shape
from annotation.regions.masks import MAX_CORNERS, from_mask
from indexing.photos.decode import MAX_PIXELS

MAX_RUNS = 10 * MAX_CORNERS


def read_rle(counts: Any, width: int, height: int) -> Shape:
    if width * height > MAX_PIXELS:
        raise BadGeometryError(f"The mask is over the limit of {MAX_PIXELS // 10**6} megapixels.")
    if not isinstance(counts, str | list) or len(counts) > MAX_RUNS:
        raise BadGeometryError(f"The mask's “counts” must be a string or a list, of up to {MAX_RUNS:,} runs.")
    runs = _unpack(counts) if isinstance(counts, str) else counts
    if not all(type(run) in (int, float) and 0 <= run <= MAX_PIXELS and run == int(run) for run in runs):
        raise BadGeometryError("The mask's runs must be whole numbers, none of them negative.")
    if sum(runs) != width * height:
        raise BadGeometryError(f"The mask's runs do not add up to its size, {width} × {height}.")
    if not any(runs[1::2]):
        raise BadGeometryError("The mask is empty.")

    # Only the columns that hold something are unpacked.
    lengths = np.array(runs[: len(runs) // 2 * 2], np.int64)
    left, lengths[0] = divmod(int(lengths[0]), height)
    pixels = np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)
    mask = np.pad(pixels, (0, -len(pixels) % height)).reshape(-1, height).T
    rows = np.flatnonzero(mask.any(axis=1))
    return from_mask(mask[rows[0] : rows[-1] + 1], left, int(rows[0]))


def _unpack(text: str) -> list[int]:
    """Each character is 48 plus five bits and a "more" bit. From the fourth on, a run is relative to two back."""
    runs: list[int] = []
    value = shift = 0
    for character in text:
        code = ord(character) - 48
        if not 0 <= code < 64 or shift > 35:
            raise BadGeometryError("The mask's packed “counts” are damaged.")
        value |= (code & 31) << shift
        shift += 5
        if not code & 32:
            signed = value - (1 << shift) if code & 16 else value
            runs.append(signed + runs[-2] if len(runs) > 2 else signed)
            value = shift = 0
    return runs
