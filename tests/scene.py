"""A made-up photo whose objects have known outlines."""

import io
from functools import cache

import numpy as np
import shapely
from PIL import Image

from annotation.regions.masks import to_mask

SCENE_SIZE = (1200, 800)
RING = shapely.Point(280, 300).buffer(190) - shapely.Point(280, 300).buffer(90)
SLAB = shapely.box(620, 200, 1020, 560)
DOT = shapely.Point(420, 690).buffer(11)


@cache
def scene():
    return painted(RING, SLAB)


def painted(ring, slab):
    pixels = np.random.default_rng(0).normal((170, 190, 160), 4, (*SCENE_SIZE[::-1], 3))
    for shape, colour in ((ring, (200, 40, 30)), (slab, (30, 50, 160)), (DOT, (20, 20, 20))):
        pixels[to_mask(shape, *SCENE_SIZE)] = colour
    return Image.fromarray(pixels.astype(np.uint8))


def scene_jpeg(quality=90):
    """Each `quality` is another photo."""
    scene().save(file := io.BytesIO(), "JPEG", quality=quality)
    return file.getvalue()
