"""Measuring an image once for several questions about it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from PIL import Image

Measured = TypeVar("Measured")
# By the id of an image, which cannot be hashed itself.
_remembered: dict[int, dict] = {}


@contextmanager
def remembering(image: Image.Image) -> Iterator[None]:
    """The image must not change within the block."""
    _remembered[id(image)] = {}
    try:
        yield
    finally:
        del _remembered[id(image)]


def once(measure: Callable[[Image.Image], Measured], image: Image.Image) -> Measured:
    known = _remembered.get(id(image), {})
    if measure not in known:
        known[measure] = measure(image)
    return known[measure]
