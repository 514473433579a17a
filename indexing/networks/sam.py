"""SAM 2.1 (Ravi et al. 2024): a slow encoder for each photo, and a quick decoder from clicks to masks."""

from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from safetensors.numpy import load_file

from indexing.networks.sessions import Network, cores
from indexing.networks.weights import Progress, Published
from indexing.photos.decode import decode
from indexing.photos.samples import sample_path

WEIGHTS = Published(
    "facebook/sam2.1-hiera-tiny",
    "de431c4043854a71d8101e17995dfe596bf101a5",
    "model.safetensors",
    "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
)
# It was trained at 1024. At a multiple of 224, its attention windows need no padding.
SIDE = 672
# The kinds of point in a prompt.
OUTSIDE, INSIDE, TOP_LEFT, BOTTOM_RIGHT = range(4)

_SAMPLE_PHOTOS = ("chelsea.png", "coffee.png", "rocket.jpg", "motorcycle_left.png", "camera.png")


class Sam:
    """Photos are stretched to `side` × `side`, a multiple of 32. `bits=32` forces float32 on the processor.

    Someone is usually waiting for an encoding, so by default one is spread over up to four cores.
    """

    def __init__(self, bits: int | None = None, side: int = SIDE, threads: int | None = None) -> None:
        self.side = side
        self.encoder = Network(f"sam2-encoder-{side}", self._build_encoder, bits, threads or min(cores(), 4))
        self.decoder = Network(f"sam2-decoder-{side}", self._build_decoder, 32)

    def download(self, progress: Progress | None = None) -> None:
        WEIGHTS.path(progress)

    def compile(self) -> None:
        self.encoder.compile()
        self.decoder.compile()

    def is_compiled(self) -> bool:
        return self.encoder.path.exists() and self.decoder.path.exists()

    def encode(self, image: Image.Image) -> np.ndarray:
        """One float16 vector, for `masks`."""
        return self.encoder(self._pixels(image)).astype(np.float16)

    def masks(
        self, features: np.ndarray, points: ArrayLike, kinds: list[int], previous: np.ndarray | None = None
    ) -> list[np.ndarray]:
        """Logits of shape (4, side / 4, side / 4), and the IoU that the network expects of each.

        `points` are (x, y) from 0 to 1. The first mask is for prompts that leave no doubt, and the others are three
        readings of one that does. `previous` is the logits of a mask to improve.
        """
        inputs = {
            "features": features,
            "points": np.asarray(points, np.float32),
            "kinds": np.array(kinds, np.int64),
            "previous": np.zeros((self.side // 4,) * 2, np.float32) if previous is None else previous,
            "refines": np.array([previous is not None], np.float32),
        }
        return self.decoder.load().run(None, inputs)

    def _pixels(self, image: Image.Image) -> np.ndarray:
        return np.asarray(image.resize((self.side, self.side), Image.Resampling.BILINEAR))

    def _build_encoder(self, bits: int) -> bytes:
        from indexing.networks.compile import float32_graph, tuned_graph  # Only building needs `onnx`.
        from indexing.networks.sam_encoder import encoder

        describe = partial(encoder, weights=_weights(), side=self.side)
        samples = [self._pixels(decode(sample_path(name)).image) for name in _SAMPLE_PHOTOS]
        return float32_graph(describe) if bits == 32 else tuned_graph(describe, samples, bits)

    def _build_decoder(self, _bits: int) -> bytes:
        from indexing.networks.graph import Graph
        from indexing.networks.sam_decoder import decoder

        graph = Graph()
        return graph.serialise(decoder(graph, _weights(), self.side))


@cache
def shared_sam() -> Sam:
    """One copy of the network for the whole process."""
    return Sam()


def _weights() -> dict[str, np.ndarray]:
    WEIGHTS.verify()
    return load_file(WEIGHTS.path())
