"""How many edited copies are found among other photos: section 7.4 of the ANNOR paper."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
from PIL import Image
from tqdm import tqdm

from annotation.evaluation.bag_of_words import BagOfWords
from annotation.evaluation.edits import EDITS
from annotation.evaluation.photos import read, split
from indexing.copies.finder import CopyFinder
from indexing.errors import AnnorError
from indexing.features.description import describe
from indexing.photo_index import PhotoIndex
from indexing.photos.decode import decode
from indexing.stores import open_store

_BATCH = 64
_TOP = len(EDITS)


@dataclass(frozen=True)
class Retrieval:
    recall: float  # In the top 11.
    recall_by_edit: dict[str, float]
    milliseconds: float  # Of processor time for one query, from its file to its answer.


@dataclass(frozen=True)
class CopyScores:
    photos: int  # In the index, edits included.
    queries: int
    annor: Retrieval
    kmeans: Retrieval
    unedited_queries: int
    false_rate: float  # The share of those for which a copy was reported.


def evaluate_copies(paths: Sequence[Path], seed: int = 0, queries: int = 100, unedited: int = 1000) -> CopyScores:
    """Hide 11 edits of each query among the other photos, in a scratch index. The queries stay out of it.

    The photos are taken to be distinct: a duplicate among them counts as a false report.
    """
    random = np.random.default_rng(seed)
    originals, others = split(paths, queries, random)
    hidden = len(originals) * _TOP
    with TemporaryDirectory() as folder:
        finder = CopyFinder(open_store(f"sqlite://{folder}/index.sqlite3"))
        images = chain(chain.from_iterable(map(edited_copies, originals)), map(read, others))
        descriptors = _fill(finder.index, images, hidden + len(others))
        annor = _retrieval(originals, lambda image: [copy.photo for copy in finder.find(image, top=_TOP)])
        lone = range(hidden, len(descriptors))[:unedited]
        reported = [bool(finder.find(photo, top=_TOP)) for photo in tqdm(lone, "Checking", disable=None)]
    if not any(map(len, descriptors)):
        raise AnnorError("These photos have no keypoints, so there is nothing to compare.")
    bag = BagOfWords(descriptors, random)
    kmeans = _retrieval(originals, lambda image: bag.search(describe(image).parts.keypoints.descriptors, _TOP))
    return CopyScores(len(descriptors), len(originals), annor, kmeans, len(lone), float(np.mean(reported)))


def edited_copies(path: Path) -> Iterator[Image.Image]:
    """Made at full size and saved as JPEG, as a person's would be."""
    original = read(path, side=None)
    for edit in EDITS.values():
        file = io.BytesIO()
        edit(original).save(file, "JPEG", quality=90)
        yield decode(file).image


def _fill(index: PhotoIndex, images: Iterator[Image.Image], total: int) -> list[np.ndarray]:
    """Index the images under ids from 0, and return each one's SIFT descriptors."""
    described = enumerate(map(describe, tqdm(images, "Indexing", total, disable=None)))
    descriptors = []
    while batch := dict(islice(described, _BATCH)):
        index.insert(batch)
        descriptors += [found.parts.keypoints.descriptors for found in batch.values()]
    return descriptors


def _retrieval(originals: Sequence[Path], search: Callable[[Image.Image], list[int]]) -> Retrieval:
    start = process_time()
    answers = [search(read(path)) for path in originals]
    milliseconds = 1000 * (process_time() - start) / len(originals)
    hits = np.array([np.isin(query * _TOP + np.arange(_TOP), found) for query, found in enumerate(answers)])
    return Retrieval(float(hits.mean()), dict(zip(EDITS, hits.mean(0).tolist(), strict=True)), milliseconds)
