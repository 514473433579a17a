"""A made-up photo whose objects have known outlines."""

import io
from functools import cache

import numpy as np
import shapely
from PIL import Image
from shapely.affinity import translate

from annotation.regions.masks import to_mask
from tests.photos import encode

SCENE_SIZE = (1200, 800)
RING = shapely.Point(280, 300).buffer(190) - shapely.Point(280, 300).buffer(90)
SLAB = shapely.box(620, 200, 1020, 560)
# Where they are in `rearranged_jpeg`.
MOVED_RING, MOVED_SLAB = translate(RING, 600, 200), translate(SLAB, -500, -100)
DOT = shapely.Point(420, 690).buffer(11)


@cache
def scene():
    return _painted(RING, SLAB)


def _painted(ring, slab):
    pixels = np.random.default_rng(0).normal((170, 190, 160), 4, (*SCENE_SIZE[::-1], 3))
    for shape, colour in ((ring, (200, 40, 30)), (slab, (30, 50, 160)), (DOT, (20, 20, 20))):
        pixels[to_mask(shape, *SCENE_SIZE)] = colour
    return Image.fromarray(pixels.astype(np.uint8))


def rearranged_jpeg():
    """The same things in a photo that is no copy, and so may teach proposals."""
    return encode(_painted(MOVED_RING, MOVED_SLAB))


def scene_jpeg(quality=90):
    """Each `quality` is another photo."""
    scene().save(file := io.BytesIO(), "JPEG", quality=quality)
    return file.getvalue()
