"""What is costly to work out again: embeddings, patches, visterms, keypoints and tiles. LSH tables are rebuilt."""

import struct
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from zipfile import ZipFile, ZipInfo

import numpy as np

from annor_web.threads import batches
from annotation.methods.auto.embeddings import CODES, PHOTOS, WORDS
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


def dump(archive: ZipFile, store: Store, photos: Sequence[int], progress: Callable[[int, int], object]) -> None:
    for space, ids in (*((space, photos) for space in _BY_PHOTO), (WORDS, store.ids(WORDS))):
        blobs = (each for batch in batches(ids, BATCH) for each in store.get(space, batch).items())
        _write(archive, f"index/{space}", blobs)
    _write(archive, _FEATURES, _features(PhotoIndex(store), photos, progress))


def load(archive: ZipFile, store: Store, progress: Callable[[int, int], object]) -> None:
    members = set(archive.namelist())
    for space in (*_BY_PHOTO, WORDS):
        if f"index/{space}" in members:  # An earlier release had fewer.
            for batch in batches(_read(archive, f"index/{space}"), BATCH):
                store.put(space, dict(batch))
    index = PhotoIndex(store)
    for photos in batches(batches(_read(archive, _FEATURES, progress), 1 + len(SPREADS)), BATCH):
        index.insert({blobs[0][0]: _description(*(blob for _, blob in blobs)) for blobs in photos})


def _features(index: PhotoIndex, photos: Sequence[int], progress: Callable[[int, int], object]) -> Blobs:
    for number, batch in enumerate(batches(photos, BATCH)):
        progress(number * BATCH, len(photos))
        parts = index.parts(batch)
        for photo, summaries in index.summaries(SPREADS, parts).items():
            yield photo, parts[photo].pack()
            yield from ((photo, summaries[kind].tobytes()) for kind in SPREADS)


def _description(parts: bytes, *summaries: bytes) -> Description:
    if len(zlib.decompressobj().decompress(parts, MAX_BLOB)) == MAX_BLOB:
        raise ValueError("a photo's features are too large")
    vectors = {kind: np.frombuffer(blob, np.int8) for kind, blob in zip(SPREADS, summaries, strict=True)}
    return Description(Parts.unpack(parts), vectors)


def _write(archive: ZipFile, name: str, blobs: Blobs) -> None:
    with archive.open(ZipInfo(name), "w", force_zip64=True) as file:
        for key, blob in blobs:
            file.write(_HEAD.pack(key, len(blob)) + blob)


def _read(
    archive: ZipFile, name: str, progress: Callable[[int, int], object] = lambda done, total: None
) -> Iterator[tuple[int, bytes]]:
    with archive.open(name) as file:
        while len(head := file.read(_HEAD.size)) == _HEAD.size:
            key, length = _HEAD.unpack(head)
            if length > MAX_BLOB:
                raise ValueError(f"{name} has a blob of {length:,} bytes")
            progress(file.tell(), archive.getinfo(name).file_size)
            yield key, file.read(length)
