"""Everything measured in one photo, and its stored form."""

import zlib
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from indexing.features import cedd, segmentation, sift, sketch, tiles
from indexing.features.canvas import Canvas
from indexing.features.texture import TEXTURE_SPREAD, texture_summary

# The summaries, each with the distance at which it finds two photos unrelated.
SPREADS = {"texture": TEXTURE_SPREAD, "colour": tiles.COLOUR_SPREAD}

_HEAD = np.dtype(
    [
        ("aspect", "<f4"),
        ("sketch", "u1", (sketch.SIDE, sketch.SIDE)),
        ("visterms", "u1", (segmentation.GRID, segmentation.GRID)),
        ("tiles", "u1", (tiles.SIDE**2, cedd.BINS)),
    ]
)
_KEYPOINT = np.dtype([("point", "<f2", 2), ("visterm", "u1"), ("levels", "u1", sift.LENGTH // 2)])


@dataclass(frozen=True)
class Parts:
    """What is compared piece by piece, once a photo is among the few best candidates."""

    aspect: float  # Width over height.
    sketch: np.ndarray
    visterms: np.ndarray  # The visterm at each cell of a square grid.
    tiles: np.ndarray  # The CEDD of each tile.
    keypoints: sift.Keypoints

    @property
    def visterm_count(self) -> int:
        return int(max(self.visterms.max(), self.keypoints.visterms.max(initial=0))) + 1

    @property
    def tile_map(self) -> np.ndarray:
        """The tile at each cell of the same grid as `visterms`."""
        numbers = np.arange(len(self.tiles), dtype=np.uint8).reshape(tiles.SIDE, tiles.SIDE)
        return segmentation.stretch(numbers, segmentation.GRID, segmentation.GRID)

    def mirrored(self) -> "Parts":
        """As far as the search for copies reads them."""
        return replace(self, sketch=self.sketch[:, ::-1].copy(), keypoints=self.keypoints.mirrored())

    def pack(self) -> bytes:
        head = np.array((self.aspect, self.sketch, self.visterms, self.tiles), _HEAD)
        body = np.empty(len(self.keypoints.points), _KEYPOINT)
        body["point"], body["visterm"] = self.keypoints.points, self.keypoints.visterms
        first, second = np.hsplit(self.keypoints.descriptors, 2)
        body["levels"] = first << 4 | second
        return zlib.compress(head.tobytes() + body.tobytes())

    @classmethod
    def unpack(cls, blob: bytes) -> "Parts":
        raw = zlib.decompress(blob)
        (head,), body = np.frombuffer(raw, _HEAD, 1), np.frombuffer(raw, _KEYPOINT, offset=_HEAD.itemsize)
        descriptors = np.hstack([body["levels"] >> 4, body["levels"] & 15])
        keypoints = sift.Keypoints(body["point"], body["visterm"], descriptors)
        return cls(float(head["aspect"]), head["sketch"], head["visterms"], head["tiles"], keypoints)


@dataclass(frozen=True)
class Description:
    parts: Parts
    summaries: dict[str, np.ndarray]  # One vector of signed bytes for each of `SPREADS`.


def describe(image: Image.Image, canvas: Canvas | None = None) -> Description:
    canvas = canvas or Canvas(image)
    visterms = segmentation.segment(canvas.pixels)
    histograms = cedd.histogram(tiles.cut(canvas.pixels))
    parts = Parts(
        float(np.float32(image.width / image.height)),
        sketch.sketch(image),
        segmentation.stretch(visterms, segmentation.GRID, segmentation.GRID),
        cedd.quantise(histograms),
        sift.keypoints(image, visterms),
    )
    return Description(parts, {"texture": texture_summary(canvas.dense), "colour": tiles.colour_summary(histograms)})
