"""What is costly to work out again: embeddings, patches, visterms, keypoints and tiles. LSH tables are rebuilt."""

import struct
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from zipfile import ZipFile, ZipInfo

import numpy as np

from annotation.formats.records import Progress
from annotation.methods.auto.embeddings import CODES, PHOTOS, WORDS
from indexing.batches import batches
from indexing.features.description import SPREADS, Description, Parts
from indexing.photo_index import PhotoIndex
from indexing.stores.base import Store

BATCH = 500
MAX_BLOB = 10**6
# A member is a run of blobs, each after its id and length.
_HEAD = struct.Struct("<qI")
_FEATURES = "index/features"
# The spaces with a blob for each photo that are copied as they are.
_BY_PHOTO = (PHOTOS, CODES, "annor_visterms", "dinov2_pieces", "dinov2_means")

Blobs = Iterable[tuple[int, bytes]]


def dump(archive: ZipFile, store: Store, photos: Sequence[int], progress: Progress) -> None:
    for space, ids in (*((space, photos) for space in _BY_PHOTO), (WORDS, store.ids(WORDS))):
        blobs = (each for batch in batches(ids, BATCH) for each in store.get(space, batch).items())
        _write(archive, f"index/{space}", blobs)
    _write(archive, _FEATURES, _features(PhotoIndex(store), photos, progress))


def load(archive: ZipFile, store: Store, progress: Progress) -> None:
    members = set(archive.namelist())
    for space in (*_BY_PHOTO, WORDS):
        if f"index/{space}" in members:  # An earlier release had fewer.
            for batch in batches(_read(archive, f"index/{space}"), BATCH):
                store.put(space, dict(batch))
    index = PhotoIndex(store)
    for photos in batches(_descriptions(archive, progress), BATCH):
        index.insert(dict(photos))


def verify(archive: ZipFile) -> None:
    """The index is loaded last, when it is too late to refuse the backup, so it is read through once before."""
    spaces = (name for name in archive.namelist() if name.startswith("index/") and name != _FEATURES)
    deque(chain(_descriptions(archive), *(_read(archive, name) for name in spaces)), maxlen=0)


def _features(index: PhotoIndex, photos: Sequence[int], progress: Progress) -> Blobs:
    for number, batch in enumerate(batches(photos, BATCH)):
        progress(number * BATCH, len(photos))
        parts = index.parts(batch)
        for photo, summaries in index.summaries(SPREADS, parts).items():
            yield photo, parts[photo].pack()
            yield from ((photo, summaries[kind].tobytes()) for kind in SPREADS)


def _descriptions(archive: ZipFile, progress: Progress | None = None) -> Iterator[tuple[int, Description]]:
    for (photo, parts), *summaries in batches(_read(archive, _FEATURES, progress), 1 + len(SPREADS)):
        if len(zlib.decompressobj().decompress(parts, MAX_BLOB)) == MAX_BLOB:
            raise ValueError("a photo's features are too large")
        vectors = {kind: np.frombuffer(blob, np.int8) for kind, (_, blob) in zip(SPREADS, summaries, strict=True)}
        yield photo, Description(Parts.unpack(parts), vectors)


def _write(archive: ZipFile, name: str, blobs: Blobs) -> None:
    with archive.open(ZipInfo(name), "w", force_zip64=True) as file:
        for key, blob in blobs:
            file.write(_HEAD.pack(key, len(blob)) + blob)


def _read(archive: ZipFile, name: str, progress: Progress | None = None) -> Iterator[tuple[int, bytes]]:
    with archive.open(name) as file:
        while len(head := file.read(_HEAD.size)) == _HEAD.size:
            key, length = _HEAD.unpack(head)
            if length > MAX_BLOB:
                raise ValueError(f"{name} has a blob of {length:,} bytes")
            if progress:
                progress(file.tell(), archive.getinfo(name).file_size)
            yield key, file.read(length)
