"""The LSH tables that every photo goes into, and their settings."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from indexing.features import cedd, sift, sketch, texture, tiles
from indexing.features.description import Description
from indexing.lsh.bit_sampling import BitSampling
from indexing.lsh.family import Family
from indexing.lsh.p_stable import PStable


@dataclass(frozen=True)
class Table:
    """A change to `family` or `vectors` needs a new generation of the index."""

    family: Family
    vectors: Callable[[Description], np.ndarray]
    reach: int  # Entries read on either side of a key.
    stored: int | None = None  # How many of a photo's vectors go in, if not all. A query uses them all.


TABLES = {
    "keypoints": Table(
        PStable(sift.LENGTH, tables=3, bucket_bits=12, width=60),
        lambda photo: photo.parts.keypoints.descriptors,
        reach=3,
        stored=160,
    ),
    "tiles": Table(
        BitSampling(cedd.BINS, tables=6, bucket_bits=6, levels=cedd.LEVELS, samples=6),
        lambda photo: photo.parts.tiles,
        reach=16,
    ),
    "layout": Table(
        PStable(sketch.LAYOUT_LENGTH, tables=48, bucket_bits=4, width=3 * sketch.LAYOUT_NORM),
        lambda photo: sketch.layout(photo.parts.sketch)[None],
        reach=48,
    ),
    "texture": Table(
        PStable(texture.TEXTURE_LENGTH, tables=48, bucket_bits=4, width=3 * texture.TEXTURE_SPREAD),
        lambda photo: photo.summaries["texture"][None],
        reach=80,
    ),
    "colour": Table(
        PStable(tiles.COLOUR_LENGTH, tables=48, bucket_bits=4, width=3 * tiles.COLOUR_SPREAD),
        lambda photo: photo.summaries["colour"][None],
        reach=80,
    ),
}
