"""How well clicks and boxes outline known objects, with a simulated person who always corrects the worst error."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from shapely import Polygon

from annotation.formats.records import PhotoRecord
from annotation.regions import geometry
from annotation.regions.geometry import Shape
from annotation.regions.masks import to_mask
from annotation.regions.outlines import NothingThereError, Outliner, encode
from annotation.regions.prompts import Box, Click, Prompt, checked, window_for
from indexing.errors import AnnorError
from indexing.photos.decode import decode, naming

CLICKS = 3
# Zoomed in, the view is this many times the object's longer side.
VIEW = 3
# Errors are looked for on a grid of at most this many points a side.
_GRID = 256


@dataclass(frozen=True)
class Trial:
    """One object: the IoU after each click and from its box, and the vertices of the last click's outline."""

    clicks: list[float]
    box: float
    vertices: int


@dataclass(frozen=True)
class Scores:
    """Mean IoUs, and the median number of vertices."""

    objects: int
    iou_by_clicks: list[float]
    iou_from_box: float
    vertices: float


def objects_of(photo: PhotoRecord, min_area: float) -> list[Shape]:
    """A box is left out, since it does not say where the object's edge is."""
    outlines = (region.outline for region in photo.regions)
    return [each.shape for each in outlines if not each.box and each.shape.area > min_area]


def try_photo(photo: PhotoRecord, min_area: float, zoomed: bool = False) -> list[Trial]:
    with naming(photo.path):
        decoded = decode(photo.path, None)
    size, trials = (decoded.width, decoded.height), []
    if any(region.frame not in (None, size) for region in photo.regions):
        raise AnnorError(f"{photo.path}: its regions were drawn on a photo of another size.")
    outliners: dict[Box, Outliner] = {}
    for drawn in objects_of(photo, min_area):
        truth = geometry.fit(drawn, *size)
        window = window_for(*size, _view_of(truth) if zoomed else None)
        if window not in outliners:
            outliners[window] = encode(decoded.image, *size, window)
        trials.append(_try_object(outliners[window], truth, size))
    return trials


def summarise(trials: Sequence[Trial]) -> Scores:
    by_clicks = np.mean([each.clicks for each in trials], axis=0).tolist()
    from_box, vertices = np.mean([each.box for each in trials]), np.median([each.vertices for each in trials])
    return Scores(len(trials), by_clicks, float(from_box), float(vertices))


def next_click(truth: Shape, shape: Shape) -> Click:
    """The point that lies deepest in what was missed, or in what was wrongly taken."""
    corner, opposite = np.reshape(shapely.total_bounds([truth, shape]), (2, 2))
    step = max(opposite - corner) / _GRID
    wanted, got = (
        to_mask(shapely.transform(each, lambda xy: (xy - corner) / step), _GRID, _GRID) for each in (truth, shape)
    )
    _, (x, y), inside = max((*_deepest(error), side) for error, side in ((wanted & ~got, True), (got & ~wanted, False)))
    return Click(float(corner[0] + (x + 0.5) * step), float(corner[1] + (y + 0.5) * step), inside)


def _deepest(mask: np.ndarray) -> tuple[float, Sequence[int]]:
    depths = cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1]
    _, depth, _, place = cv2.minMaxLoc(depths)
    return depth, place


def _try_object(outliner: Outliner, truth: Shape, size: tuple[int, int]) -> Trial:
    def outline(prompt: Prompt, before: Shape) -> Shape:
        try:
            return outliner.outline(checked(prompt, *size))
        except NothingThereError:
            return before  # As in the editor.

    clicks: tuple[Click, ...] = ()
    shape, overlaps = Polygon(), []
    for _ in range(CLICKS):
        clicks += (next_click(truth, shape),)
        shape = outline(Prompt(clicks), shape)
        overlaps.append(geometry.iou(shape, truth))
    from_box = outline(Prompt(box=Box(*truth.bounds)), Polygon())
    return Trial(overlaps, geometry.iou(from_box, truth), geometry.count_vertices([shape]))


def _view_of(truth: Shape) -> Box:
    corner, opposite = np.reshape(truth.bounds, (2, 2))
    centre, reach = (corner + opposite) / 2, VIEW * max(opposite - corner) / 2
    return Box(*(centre - reach), *(centre + reach))
