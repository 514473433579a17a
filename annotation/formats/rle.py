"""COCO's run-length masks: runs of outside and inside in turn, down each column, as a list or a packed string."""

from functools import lru_cache
from typing import Any

import numpy as np

from annotation.formats.figures import check_mask_size
from annotation.regions.geometry import BadGeometryError, Shape
from annotation.regions.masks import MAX_CORNERS, from_mask
from indexing.photos.decode import MAX_PIXELS

MAX_RUNS = 10 * MAX_CORNERS


def read_rle(counts: Any, width: int, height: int) -> Shape:
    check_mask_size(width, height)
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


def write_rle(starts: np.ndarray, ends: np.ndarray, pixels: int) -> str:
    """The packed counts of a mask of so many pixels, from where its runs start and end."""
    # A run that ends at the foot of a column goes on at the top of the next.
    marks, repeats = np.unique(np.concatenate([starts, ends]), return_counts=True)
    runs = np.diff(marks[(repeats == 1) & (marks < pixels)], prepend=0, append=pixels)
    runs[3:] -= runs[1:-2].copy()
    return "".join(map(_packed, runs.tolist()))


@lru_cache(maxsize=65536)
def _packed(value: int) -> str:
    code, rest = value & 31, value >> 5
    last = rest == (-1 if code & 16 else 0)
    return chr(48 + code) if last else chr(48 + 32 + code) + _packed(rest)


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
