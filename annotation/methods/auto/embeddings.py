"""Embeddings of photos and words, computed once and kept in the store."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import numpy as np
from PIL import Image

from annotation.methods.auto.fitted import fitted
from indexing.arrays import unit
from indexing.networks.sessions import cores
from indexing.networks.siglip import DIMENSIONS, Siglip
from indexing.photos.remembering import once
from indexing.signs import sign_code
from indexing.stores.base import Store

PHOTOS, CODES, WORDS = "siglip2_photos", "siglip2_codes", "siglip2_words"
PROMPTS = ("a photo with {} in it.", "a close-up photo of {}.", "a photo tagged {}")


def centred(vectors: np.ndarray) -> np.ndarray:
    """Without what all photos share, so that cosines between photos tell them apart."""
    return unit(vectors - fitted("photos")["mean"])


class Embeddings:
    """Vectors have length one. They are rounded to float16 at once, so a stored one equals a fresh one."""

    def __init__(self, store: Store, network: Siglip) -> None:
        self._store, self._network = store, network
        self.of_text = lru_cache(maxsize=256)(self._of_text)

    def of_image(self, image: Image.Image) -> np.ndarray:
        return _unpack(_pack(once(self._network.embed_photo, image)))

    def of_photos(self, photos: Collection[int]) -> dict[int, np.ndarray]:
        return {photo: _unpack(blob) for photo, blob in self._store.get(PHOTOS, photos).items()}

    def matrix(self, photos: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """A row for each photo, and whether it has an embedding. One that has none gets zeros."""
        blobs, blank = self._store.get(PHOTOS, photos), bytes(2 * DIMENSIONS)
        rows = _unpack(b"".join(blobs.get(photo, blank) for photo in photos)).reshape(-1, DIMENSIONS)
        return rows, np.array([photo in blobs for photo in photos], bool)

    def codes(self, photos: Collection[int]) -> dict[int, bytes]:
        """The sign codes of the centred embeddings, which are a sixteenth as much to read."""
        codes = self._store.get(CODES, photos)
        if lacking := [photo for photo in photos if photo not in codes]:
            codes |= {photo: sign_code(centred(vector)) for photo, vector in self.of_photos(lacking).items()}
        return codes

    def among(self, photos: Collection[int]) -> list[int]:
        """Those of the photos that have an embedding, in order."""
        return sorted(self.codes(photos)) if photos else []

    def put(self, vectors: Mapping[int, np.ndarray]) -> None:
        blobs = {photo: _pack(vector) for photo, vector in vectors.items()}
        self._store.put(PHOTOS, blobs)
        self._store.put(CODES, {photo: sign_code(centred(_unpack(blob))) for photo, blob in blobs.items()})

    def add(self, images: Mapping[int, Image.Image]) -> None:
        self.put({photo: self._network.embed_photo(image) for photo, image in images.items()})

    def remove(self, photos: Collection[int]) -> None:
        self._store.delete(CODES, photos)
        self._store.delete(PHOTOS, photos)

    def photos(self) -> set[int]:
        return self._store.ids(PHOTOS)

    def _of_text(self, text: str) -> np.ndarray:
        """For a search, which is not worth storing, and should not wait for more than one prompt."""
        return unit(self._network.embed_text(f"a photo of {text}."))

    def of_words(self, words: Sequence[str]) -> list[np.ndarray]:
        keys = {word: _key(word) for word in words}
        blobs = self._store.get(WORDS, keys.values())
        if missing := [word for word, key in keys.items() if key not in blobs]:
            with ThreadPoolExecutor(cores()) as pool:
                vectors = pool.map(lambda word: embed_word(self._network, word), missing)
                new = {keys[word]: _pack(vector) for word, vector in zip(missing, vectors, strict=True)}
            self._store.put(WORDS, new)
            blobs |= new
        return [_unpack(blobs[keys[word]]) for word in words]


def embed_word(network: Siglip, word: str) -> np.ndarray:
    return unit(np.mean([unit(network.embed_text(prompt.format(word))) for prompt in PROMPTS], axis=0))


def _key(word: str) -> int:
    return int.from_bytes(hashlib.blake2b(word.encode(), digest_size=8).digest(), signed=True)


def _pack(vector: np.ndarray) -> bytes:
    return unit(vector).astype("<f2").tobytes()


def _unpack(blob: bytes) -> np.ndarray:
    return np.frombuffer(blob, "<f2").astype(np.float32)
