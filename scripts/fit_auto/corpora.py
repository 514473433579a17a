"""The training splits that the shipped arrays are fitted on. No test split is read."""

import csv
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from annotation.formats.registry import read_collection
from annotation.methods.auto.embeddings import Embeddings
from indexing.networks.sessions import cores
from indexing.photos.decode import decode


@dataclass(frozen=True)
class Corpus:
    keywords: dict[int, set[str]]
    vectors: dict[int, np.ndarray]

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(sorted(set().union(*self.keywords.values())))

    def only(self, photos: list[int]) -> "Corpus":
        return Corpus({p: self.keywords[p] for p in photos}, {p: self.vectors[p] for p in photos})


def photo_id(name: str) -> int:
    return zlib.crc32(name.encode())


def load(data: Path, embeddings: Embeddings) -> tuple[Corpus, Corpus, Corpus]:
    """Corel5K, MSRC, and every second photo of coco128: the other half is kept for reporting."""
    with (data / "corel5k/train/keywords.csv").open() as file:  # Its order decides the validation split.
        rows = csv.DictReader(file)
        corel = {f"corel5k/train/{row['file']}": set(row["keywords"].split(";")) - {""} for row in rows}
    msrc, coco = _keywords(data, "msrc/train"), dict(sorted(_keywords(data, "coco128").items())[::2])
    return _embed(corel, data, embeddings), _embed(msrc, data, embeddings), _embed(coco, data, embeddings)


def _keywords(data: Path, folder: str) -> dict[str, set[str]]:
    return {f"{folder}/{photo.name}": set(photo.complete_keywords) for photo in read_collection(data / folder).photos}


def _embed(keywords: dict[str, set[str]], data: Path, embeddings: Embeddings) -> Corpus:
    done = embeddings.photos()
    with ThreadPoolExecutor(cores()) as pool:
        missing = [name for name in keywords if photo_id(name) not in done]
        list(pool.map(lambda name: embeddings.add({photo_id(name): decode(data / name).image}), missing))
    by_id = {photo_id(name): words for name, words in keywords.items()}
    return Corpus(by_id, embeddings.of_photos(by_id))
