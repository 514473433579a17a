"""What a person gives to have an object outlined, and the part of the photo in which it is looked for."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from indexing.errors import AnnorError

MAX_CLICKS = 40
# A window has at least this many pixels a side. One with over this share of the photo gives way to the whole.
MIN_WINDOW, MAX_SHARE = 64, 0.5


class BadPromptError(AnnorError):
    pass


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Click(NamedTuple):
    x: float
    y: float
    inside: bool = True


@dataclass(frozen=True)
class Prompt:
    """In pixels of the full-size photo. Each click corrects the outline that the box and the earlier clicks gave."""

    clicks: tuple[Click, ...] = ()
    box: Box | None = None

    @property
    def points(self) -> np.ndarray:
        """(n, 2): the box's two corners, then the clicks."""
        return np.reshape([*(self.box or ()), *(value for x, y, _ in self.clicks for value in (x, y))], (-1, 2))


def checked(prompt: Prompt, width: int, height: int) -> Prompt:
    """With its box cut to the photo or, if it has none, with its first inside click in front."""
    if len(prompt.clicks) > MAX_CLICKS:
        raise BadPromptError(f"An outline takes at most {MAX_CLICKS} clicks. Keep it, and move its points by hand.")
    if not all(0 <= x <= width and 0 <= y <= height for x, y, _ in prompt.clicks):
        raise BadPromptError(f"That click is outside the {width} × {height} photo.")
    if prompt.box:
        return Prompt(prompt.clicks, _on_photo(prompt.box, "box", width, height))
    for index, click in enumerate(prompt.clicks):
        if click.inside:
            return Prompt((click, *prompt.clicks[:index], *prompt.clicks[index + 1 :]))
    raise BadPromptError("Start with a click inside the object, or a box around it.")


def window_for(width: int, height: int, view: Box | None = None, prompt: Prompt | None = None) -> Box:
    """The part to encode: what is in `view`, and the prompt. Its edges lie on a grid, so that a small pan keeps it."""
    whole = Box(0, 0, width, height)
    if view is None:
        return whole
    points = np.vstack([np.reshape(_on_photo(view, "view", width, height), (2, 2)), (prompt or Prompt()).points])
    low, high = points.min(0), points.max(0)
    longer = max(*(high - low), MIN_WINDOW)
    # The network sees every window as a square, and a thin one would be stretched out of recognition.
    spare = np.maximum(max(longer / 2, MIN_WINDOW) - (high - low), 0) / 2
    step = 2 ** math.floor(math.log2(longer / 4))
    low = np.maximum(np.floor((low - spare) / step) * step, 0)
    high = np.minimum(np.ceil((high + spare) / step) * step, [width, height])
    return whole if np.prod(high - low) > MAX_SHARE * width * height else Box(*map(int, [*low, *high]))


def _on_photo(box: Box, name: str, width: int, height: int) -> Box:
    if not (np.isfinite(box).all() and box.right - box.left >= 1 and box.bottom - box.top >= 1):
        raise BadPromptError(f"The {name} is empty. It runs from its top left corner to its bottom right.")
    cut = Box(*np.clip(box, 0, [width, height] * 2).tolist())
    if cut.right - cut.left < 1 or cut.bottom - cut.top < 1:
        raise BadPromptError(f"The {name} is outside the {width} × {height} photo.")
    return cut
