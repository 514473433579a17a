"""COCO's run-length masks: runs of outside and inside in turn, down each column, as a list or a packed string."""

import re
from functools import lru_cache
from typing import Any

import numpy as np

from annotation.formats.figures import check_mask_size
from annotation.formats.runs import trace
from annotation.regions.geometry import BadGeometryError, Shape
from annotation.regions.masks import MAX_CORNERS, from_mask
from indexing.photos.decode import MAX_PIXELS

MAX_RUNS = 10 * MAX_CORNERS

_PACKED = re.compile(r"(?:[P-o]{0,7}+[0-O])++")
_NOT_WHOLE = "The mask's runs must be whole numbers, none of them negative."


def read_rle(counts: Any, width: int, height: int) -> Shape:
    check_mask_size(width, height)
    if not isinstance(counts, str | list) or len(counts) > MAX_RUNS:
        raise BadGeometryError(f"The mask's “counts” must be a string or a list, of up to {MAX_RUNS:,} runs.")
    runs = _unpack(counts) if isinstance(counts, str) else _listed(counts)
    if len(runs) and not 0 <= runs.min() <= runs.max() <= MAX_PIXELS:
        raise BadGeometryError(_NOT_WHOLE)
    if runs.sum() != width * height:
        raise BadGeometryError(f"The mask's runs do not add up to its size, {width * height:,} pixels.")
    if not runs[1::2].any():
        raise BadGeometryError("The mask is empty.")
    lengths = runs[: len(runs) // 2 * 2]
    if shape := trace(lengths.cumsum(), height):
        return shape

    # Only the columns that hold something are unpacked.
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


def _listed(counts: list[Any]) -> np.ndarray:
    if not {*map(type, counts)} <= {int, float} or any(run % 1 or abs(run) > MAX_PIXELS for run in counts):
        raise BadGeometryError(_NOT_WHOLE)
    return np.array(counts, np.int64)


def _unpack(text: str) -> np.ndarray:
    """Each character is 48 plus five bits and a "more" bit. From the fourth on, a run is relative to two back."""
    if not _PACKED.fullmatch(text):
        raise BadGeometryError("The mask's packed “counts” are damaged.")
    codes = np.frombuffer(text.encode(), np.uint8).astype(np.int64) - 48
    last = (codes < 32).nonzero()[0]
    runs = (codes[last] ^ 16) - 16  # The last five bits are the highest, and carry the sign.
    longer = np.arange(len(last))
    while len(longer := longer[codes[last[longer] - 1] >= 32]):
        last[longer] -= 1
        runs[longer] = runs[longer] << 5 | codes[last[longer]] & 31
    runs[1::2], runs[2::2] = runs[1::2].cumsum(), runs[2::2].cumsum()
    return runs
