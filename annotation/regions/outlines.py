"""From clicks or a box to an object's outline, by SAM 2.1."""

import numpy as np
import shapely
from PIL import Image
from shapely.ops import polylabel

from annotation.regions import tracing
from annotation.regions.geometry import Shape, iou
from annotation.regions.prompts import Box, Click, Prompt
from indexing.errors import AnnorError
from indexing.networks import sam

# The edge is drawn at this logit. People outline a little more generously than the network does at zero.
EDGE = -1.0
_REMEMBERED = 24


class NothingThereError(AnnorError):
    pass


def encode(image: Image.Image, width: int, height: int, window: Box | None = None) -> "Outliner":
    """The slow step. `image` is the photo, whose full size is `width` × `height`, at any scale."""
    window = window or Box(0, 0, width, height)
    part = image.crop(tuple(np.multiply(window, [image.width / width, image.height / height] * 2)))
    return Outliner(sam.shared_sam().encode(part), window)


class Outliner:
    """One encoded window of a photo. The same prompt always gives the same outline."""

    def __init__(self, features: np.ndarray, window: Box) -> None:
        self.features, self.window = features, window
        self._known: dict[Prompt, np.ndarray] = {}

    def outline(self, prompt: Prompt) -> Shape:
        """For a prompt that has been `checked`."""
        shape = tracing.contour(self._logits(prompt) - EDGE, self.window)
        if prompt.box:
            # A box is a bound, unless a click has reached past it.
            bound = shapely.box(*prompt.box)
            if all(shapely.intersects_xy(bound, x, y) for x, y, inside in prompt.clicks if inside):
                shape &= bound
        shape = tracing.tidy(shape, prompt.clicks)
        if shape.area < 1:
            raise NothingThereError("Nothing was found to outline there. Try another click or a box, or zoom in.")
        return shape

    def nearest(self, rough: shapely.Polygon) -> Shape:
        """The network's outline that is most like a rough one. It may be empty."""
        centre = Click(*shapely.get_coordinates(polylabel(rough, rough.area**0.5 / 50))[0])
        masks, _ = self._masks(Prompt((centre,), Box(*rough.bounds)))
        shapes = (tracing.tidy(tracing.contour(each - EDGE, self.window)) for each in masks)
        return max(shapes, key=lambda shape: iou(shape, rough))

    def _logits(self, prompt: Prompt) -> np.ndarray:
        """Each click improves the mask before it. Masks are remembered, so a further click costs one pass."""
        logits = self._known.get(prompt)
        if logits is None:
            if len(prompt.points) == 1:
                logits = _largest_clear_mask(*self._masks(prompt))
            else:
                before = Prompt(prompt.clicks[:-1], prompt.box)
                # A box alone gains from a second look.
                previous = self._logits(before) if prompt.clicks else self._masks(prompt)[0][0]
                logits = self._masks(prompt, previous)[0][0]
            if len(self._known) >= _REMEMBERED:
                self._known.clear()
            logits = self._known[prompt] = logits.copy()
        return logits

    def _masks(self, prompt: Prompt, previous: np.ndarray | None = None) -> list[np.ndarray]:
        corner, opposite = np.reshape(self.window, (2, 2))
        kinds = [sam.TOP_LEFT, sam.BOTTOM_RIGHT] if prompt.box else []
        kinds += [sam.INSIDE if click.inside else sam.OUTSIDE for click in prompt.clicks]
        return sam.shared_sam().masks(self.features, (prompt.points - corner) / (opposite - corner), kinds, previous)


def _largest_clear_mask(masks: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """One click may mean a button, a shirt or a person. The network's score favours parts, but tags name wholes."""
    sure, likely, possible = (np.count_nonzero(masks[1:] > level, axis=(1, 2)) + 1 for level in (1, EDGE, -2))
    return masks[1 + np.argmax(scores[1:] * likely * sure / possible)]
