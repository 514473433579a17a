"""Features that only some answers need, so that the store has them for some photos only."""

from collections.abc import Collection, Mapping
from pkgutil import resolve_name

from PIL import Image

from indexing.errors import NotIndexedError
from indexing.photos.remembering import once
from indexing.stores.base import Store


class FeatureIndex:
    """What `measure(image) -> bytes` in the module `indexing.features.NAME` says of each photo."""

    def __init__(self, store: Store, name: str) -> None:
        self._store, self._name = store, name

    def measure(self, image: Image.Image) -> bytes:
        blob: bytes = resolve_name(f"indexing.features.{self._name}:measure")(image)
        return blob

    def add(self, images: Mapping[int, Image.Image]) -> None:
        self.put({photo: self.measure(images[photo]) for photo in self.lacking(images)})

    def put(self, blobs: Mapping[int, bytes]) -> None:
        self._store.put(self._name, blobs)

    def get(self, photos: Collection[int]) -> dict[int, bytes]:
        """Of those photos that are in the index."""
        return self._store.get(self._name, photos)

    def of(self, photo: Image.Image | int) -> bytes:
        if isinstance(photo, Image.Image):
            return once(self.measure, photo)
        if (blob := self.get([photo]).get(photo)) is None:
            raise NotIndexedError
        return blob

    def remove(self, photos: Collection[int]) -> None:
        self._store.delete(self._name, photos)

    def indexed(self) -> set[int]:
        return self._store.ids(self._name)

    def lacking(self, photos: Collection[int]) -> set[int]:
        return set(photos).difference(self.get(photos) if len(photos) < 1000 else self.indexed())
