"""SigLIP 2 (Tschannen et al. 2025): photos and texts as 768-vectors in one space."""

from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from PIL import Image
from safetensors import safe_open

from indexing.networks.sessions import Network
from indexing.networks.weights import Progress, Published
from indexing.photos.decode import decode
from indexing.photos.samples import sample_path

DIMENSIONS = 768

_file = partial(Published, "google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2", loose=True)
WEIGHTS = _file("model.safetensors", "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b")
TOKENISER = _file("tokenizer.model", "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2")

_SIDE, _TOKENS, _PAD, _END = 224, 64, 0, 1
_TOKEN_TABLE = "text_model.embeddings.token_embedding.weight"
# Int8 is calibrated on these: colour and grey, scenes, textures and print.
_SAMPLE_PHOTOS = (
    *("astronaut.png", "chelsea.png", "coffee.png", "rocket.jpg", "motorcycle_left.png", "camera.png"),
    *("hubble_deep_field.jpg", "coins.png", "page.png", "grass.png", "ihc.png", "horse.png"),
)
_SAMPLE_WORDS = (
    *("a dog", "snow", "an old stone bridge", "people dancing", "x-42b", "breakfast", "fußball", "東京"),
    *("a red car on a wet road at night", "trees", "kitchen", "project falcon"),
)


class Siglip:
    """Embeddings come as the network gives them, not scaled to length one.

    By default the towers run in float32 on a GPU if there is one, and in int8 otherwise.
    `bits=32` forces float32 on the processor.
    """

    def __init__(self, bits: int | None = None) -> None:
        self.image_tower = Network("siglip2-image", self._build_image_tower, bits)
        self.text_tower = Network("siglip2-text", self._build_text_tower, bits)

    def download(self, progress: Progress | None = None) -> None:
        WEIGHTS.path(progress)
        TOKENISER.path()

    def compile(self) -> None:
        self.image_tower.compile()
        self.text_tower.compile()

    def is_compiled(self) -> bool:
        return self.image_tower.path.exists() and self.text_tower.path.exists()

    def embed_photo(self, image: Image.Image) -> np.ndarray:
        return self.image_tower(_pixels(image))

    def embed_text(self, text: str) -> np.ndarray:
        return self.text_tower(self._token_rows(text))

    def token_ids(self, text: str) -> list[int]:
        ids = [*self._tokeniser.encode(text.lower())[: _TOKENS - 1], _END]
        return ids + [_PAD] * (_TOKENS - len(ids))

    @cached_property
    def _tokeniser(self) -> Any:
        from sentencepiece import SentencePieceProcessor

        return SentencePieceProcessor(model_file=str(TOKENISER.path()))

    def _token_rows(self, text: str) -> np.ndarray:
        """The table is 786 MB, so only the rows needed are read."""
        with safe_open(WEIGHTS.path(), "numpy") as file:
            table = file.get_slice(_TOKEN_TABLE)
            return np.concatenate([table[token : token + 1] for token in self.token_ids(text)])

    def _build_image_tower(self, bits: int) -> bytes:
        from indexing.networks.siglip_graphs import image_tower

        samples = [_pixels(decode(sample_path(name)).image) for name in _SAMPLE_PHOTOS]
        return _build(image_tower, "vision_model.", samples, bits)

    def _build_text_tower(self, bits: int) -> bytes:
        from indexing.networks.siglip_graphs import text_tower

        TOKENISER.verify()
        texts = [form.format(word) for word in _SAMPLE_WORDS for form in ("{}", "this is a photo of {}.")]
        return _build(text_tower, "text_model.", [self._token_rows(t) for t in texts], bits)


@cache
def shared_siglip() -> Siglip:
    """One copy of the network for the whole process."""
    return Siglip()


def _pixels(image: Image.Image) -> np.ndarray:
    return np.asarray(image.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR))


def _build(tower: Any, prefix: str, samples: list[np.ndarray], bits: int) -> bytes:
    from indexing.networks.compile import float32_graph, tuned_graph  # Only building needs `onnx`.

    WEIGHTS.verify()
    with safe_open(WEIGHTS.path(), "numpy") as file:
        names = [name for name in file.keys() if name.startswith(prefix) and name != _TOKEN_TABLE]  # noqa: SIM118
        describe = partial(tower, weights={name.removeprefix(prefix): file.get_tensor(name) for name in names})
    return float32_graph(describe) if bits == 32 else tuned_graph(describe, samples, bits)
