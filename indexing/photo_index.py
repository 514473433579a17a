"""The one index behind the ANNOR methods and the search for copies."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import chain

import numpy as np
from PIL import Image

from indexing.errors import NotIndexedError
from indexing.features.canvas import Canvas
from indexing.features.description import SPREADS, Description, Parts, describe
from indexing.features.pieces import Pieces
from indexing.features.sketch import layout
from indexing.features.visterms import describe_visterms
from indexing.lsh.family import Draw
from indexing.lsh.probing import Allowed, probe
from indexing.lsh.tables import TABLES
from indexing.photos.remembering import once
from indexing.stores.base import Entry, Store

_PARTS, _LAYOUTS, _VISTERMS = "annor_parts", "annor_layouts", "annor_visterms"
# A photo is marked here last and unmarked first, so work that was cut short is never taken for done.
DONE = "annor_done"
_CROWD = 8


class PhotoIndex:
    """Photos' features and LSH entries. Only hash functions are kept in memory, so processes can share it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._draws: dict[str, Draw] = {}

    def add(self, images: Mapping[int, Image.Image]) -> None:
        """Index photos by id, passing over those already there."""
        done = self._store.get(DONE, images.keys())
        canvases = {photo: Canvas(image) for photo, image in images.items() if photo not in done}
        self._insert({photo: describe(images[photo], canvas) for photo, canvas in canvases.items()}, canvases)

    def insert(self, photos: Mapping[int, Description], images: Mapping[int, Image.Image] | None = None) -> None:
        """Index photos that are already described. Without their `images`, regions on them will teach nothing."""
        self._insert(photos, {photo: Canvas(images[photo]) for photo in photos} if images else {})

    def _insert(self, photos: Mapping[int, Description], canvases: Mapping[int, Canvas]) -> None:
        if not photos:
            return
        if canvases:
            cuts = {photo: describe_visterms(each, photos[photo].parts.visterms) for photo, each in canvases.items()}
            self._store.put(_VISTERMS, {photo: pieces.pack() for photo, pieces in cuts.items()})
        # Features go in before entries and come out after them: they are how entries are found for removal.
        self._store.put(_PARTS, {photo: found.parts.pack() for photo, found in photos.items()})
        layouts = {photo: layout(found.parts.sketch).astype("<i2").tobytes() for photo, found in photos.items()}
        self._store.put(_LAYOUTS, layouts)
        for kind in SPREADS:
            blobs = {photo: found.summaries[kind].tobytes() for photo, found in photos.items()}
            self._store.put(f"annor_{kind}", blobs)
        for table in TABLES:
            self._store.insert(f"annor_{table}", self._entries(table, photos))
        self._store.put(DONE, dict.fromkeys(photos, b""))

    def remove(self, photos: Collection[int]) -> None:
        self._store.delete(DONE, photos)
        if stored := self._load(photos):
            for table in TABLES:
                self._store.discard(f"annor_{table}", self._entries(table, stored))
        for space in (_PARTS, _LAYOUTS, _VISTERMS, *(f"annor_{kind}" for kind in SPREADS)):
            self._store.delete(space, photos)

    def indexed(self) -> set[int]:
        return self._store.ids(DONE)

    def damaged(self, photos: Collection[int]) -> set[int]:
        """Those of the photos that lack features or entries."""
        stored = self._load(photos)
        found = set(photos) - stored.keys()
        for table in TABLES:
            entries = sorted(self._entries(table, stored))
            beside = self._store.around(f"annor_{table}", [key for key, _ in entries], _CROWD)
            for (_, photo), (_, above) in zip(entries, beside, strict=True):
                # Entries of one key run by id, so many photos with lower ids may hide it.
                if photo not in above and not (len(above) == _CROWD and max(above) < photo):
                    found.add(photo)
        return found

    def description(self, photo: Image.Image | int) -> Description:
        if isinstance(photo, Image.Image):
            return once(describe, photo)
        if stored := self._load([photo]):
            return stored[photo]
        raise NotIndexedError

    def parts(self, photos: Collection[int]) -> dict[int, Parts]:
        """Of those photos that are in the index, in the order given."""
        blobs = self._store.get(_PARTS, photos)
        return {photo: Parts.unpack(blobs[photo]) for photo in photos if photo in blobs}

    def visterms(self, photos: Collection[int]) -> dict[int, Pieces]:
        """Of those photos that are in the index. Only drawn regions make use of them."""
        return {photo: Pieces.unpack(blob) for photo, blob in self._store.get(_VISTERMS, photos).items()}

    def visterms_of(self, photo: Image.Image | int, parts: Parts) -> Pieces | None:
        if isinstance(photo, Image.Image):
            return describe_visterms(Canvas(photo), parts.visterms)
        return self.visterms([photo]).get(photo)

    def layouts(self, photos: Collection[int]) -> dict[int, np.ndarray]:
        """Of those photos that are in the index. They are small enough to keep in memory."""
        return {photo: np.frombuffer(blob, "<i2") for photo, blob in self._store.get(_LAYOUTS, photos).items()}

    def summaries(self, kinds: Iterable[str], photos: Collection[int]) -> dict[int, dict[str, np.ndarray]]:
        """Of those photos that are in the index, in the order given."""
        blobs = {kind: self._store.get(f"annor_{kind}", photos) for kind in kinds}
        whole = set(photos).intersection(*blobs.values())
        return {
            photo: {kind: np.frombuffer(blobs[kind][photo], np.int8) for kind in blobs}
            for photo in photos
            if photo in whole
        }

    def candidates(self, query: Description, tables: Iterable[str], allowed: Allowed, count: int) -> list[int]:
        """The `count` permitted photos that lie beside the most of the query's keys, best first."""
        votes: Counter[int] = Counter()
        for table in tables:
            keys = np.unique(self._keys(table, TABLES[table].vectors(query))).tolist()
            found = probe(self._store, f"annor_{table}", keys, TABLES[table].reach, allowed)
            votes.update(chain.from_iterable(map(dict.fromkeys, found)))
        return [photo for photo, _ in votes.most_common(count)]

    def _load(self, photos: Collection[int]) -> dict[int, Description]:
        parts, summaries = self.parts(photos), self.summaries(SPREADS, photos)
        return {photo: Description(parts[photo], summaries[photo]) for photo in parts if photo in summaries}

    def _entries(self, table: str, photos: Mapping[int, Description]) -> set[Entry]:
        """As a set, which merges a photo's equal tiles."""
        settings = TABLES[table]
        return {
            (key, photo)
            for photo, found in photos.items()
            for key in self._keys(table, settings.vectors(found)[: settings.stored]).ravel().tolist()
        }

    def _keys(self, table: str, vectors: np.ndarray) -> np.ndarray:
        family = TABLES[table].family
        if table not in self._draws:
            self._draws[table] = family.stored_draw(self._store, f"annor_{table}_hashes")
        return family.keys(self._draws[table], vectors)
