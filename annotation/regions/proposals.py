"""From a word's predicted area to outlines for a person to accept or fix."""

import shapely

from annotation.regions.geometry import Shape, iou
from annotation.regions.outlines import Outliner

MAX_OBJECTS = 8
# A sharper outline must have this IoU with its piece, or it is of something else. Over `SAME`, two are one object.
LIKE, SAME = 0.3, 0.5


def objects_in(area: Shape, outliner: Outliner | None) -> list[Shape]:
    """One for each of the area's largest pieces, drawn to the photo's edges if there is an outliner."""
    objects: list[Shape] = []
    for piece in sorted(shapely.get_parts(area), key=lambda each: -each.area)[:MAX_OBJECTS]:
        sharp = outliner.nearest(piece) if outliner else piece
        shape = sharp if iou(sharp, piece) > LIKE else piece
        if all(iou(shape, other) <= SAME for other in objects):
            objects.append(shape)
    return objects
