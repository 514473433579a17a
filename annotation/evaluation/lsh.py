"""Recall against the share of the index that is read, for hashing and k-means: the ANNOR paper's figure 8."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from annotation.evaluation.photos import read, split
from annotation.evaluation.plot import check_plot_path, save_plot
from indexing.errors import AnnorError
from indexing.features.description import describe
from indexing.features.sift import histograms
from indexing.kmeans import closeness, fit_centres, nearest_centre
from indexing.lsh.family import Family
from indexing.lsh.probing import everything, probe
from indexing.lsh.tables import TABLES
from indexing.lsh.tanimoto import KEYPOINT_MATCH, TILE_MATCH, tanimoto
from indexing.stores import open_store

_QUERY_PHOTOS = 100
_QUERY_DESCRIPTORS = 3000
_MOST_QUERIES = 500
_MORE_TABLES = 20
_EFFORTS = (1, 2, 4, 8, 16, 32, 64)  # Entries read on either side of a key, or cells of k-means.
# The form in which each kind of descriptor is verified, and the similarity of a true neighbour.
_NEIGHBOURS: dict[str, tuple[Callable[[np.ndarray], np.ndarray], float]] = {
    "keypoints": (histograms, KEYPOINT_MATCH),
    "tiles": (np.asarray, TILE_MATCH),
}


@dataclass(frozen=True)
class Curve:
    """At each level of effort, the share of the descriptors returned, and of a query's true neighbours."""

    descriptor: str
    method: str
    share_read: list[float]
    recall: list[float]


@dataclass(frozen=True)
class LshScores:
    photos: int
    curves: list[Curve]


def evaluate_lsh(paths: Sequence[Path], seed: int = 0, plot: Path | None = None, photos: int = 500) -> LshScores:
    """Index the descriptors of up to `photos` photos, and query with others'. `plot` is SVG or PNG."""
    if plot:
        check_plot_path(plot)
    random = np.random.default_rng(seed)
    asked, indexed = (
        [describe(read(path)) for path in tqdm(group[:photos], "Describing", disable=None)]
        for group in split(paths, _QUERY_PHOTOS, random)
    )
    curves: list[Curve] = []
    for name in _NEIGHBOURS:
        queries, vectors = (np.vstack([*map(TABLES[name].vectors, group)]) for group in (asked, indexed))
        curves += _curves(name, random.permutation(queries)[:_QUERY_DESCRIPTORS], vectors, random)
    if not curves:
        raise AnnorError("No part of these photos is like a part of another, so there is no recall to measure.")
    if plot:
        panels: dict[str, dict[str, list[tuple[float, float]]]] = {}
        for curve in curves:
            points = list(zip(curve.share_read, curve.recall, strict=True))
            panels.setdefault(curve.descriptor.capitalize(), {})[curve.method] = points
        save_plot(plot, panels, "Share of the index read", "Recall")
    return LshScores(len(indexed), curves)


def _curves(name: str, queries: np.ndarray, vectors: np.ndarray, random: np.random.Generator) -> Iterator[Curve]:
    form, least = _NEIGHBOURS[name]
    verified = form(vectors)
    chunks = np.array_split(form(queries), len(queries) // 100 + 1)
    truths = [np.flatnonzero(row) for chunk in chunks for row in tanimoto(chunk, verified) >= least]
    answerable = [index for index, truth in enumerate(truths) if len(truth)][:_MOST_QUERIES]
    if not answerable:
        return
    family, queries = TABLES[name].family, queries[answerable]
    methods = {
        f"LSH, {family.tables} tables": _hashing(family, queries, vectors, random),
        f"LSH, {_MORE_TABLES} tables": _hashing(replace(family, tables=_MORE_TABLES), queries, vectors, random),
        "k-means": _clustering(queries, vectors, random),
    }
    for method, efforts in methods.items():
        points = [
            np.mean(
                [_point(found, truths[index], len(vectors)) for index, found in zip(answerable, answers, strict=True)],
                0,
            )
            for answers in efforts
        ]
        yield Curve(name, method, *np.transpose(points).tolist())


def _point(found: np.ndarray, truth: np.ndarray, total: int) -> tuple[float, float]:
    return len(found) / total, float(np.isin(truth, found).mean())


def _hashing(
    family: Family, queries: np.ndarray, vectors: np.ndarray, random: np.random.Generator
) -> Iterator[Iterable[np.ndarray]]:
    """At each effort, the positions of the vectors that each query retrieves."""
    store, draw = open_store("sqlite://"), family.draw(random)
    for start in range(0, len(vectors), 10_000):
        rows = enumerate(family.keys(draw, vectors[start : start + 10_000]).tolist(), start)
        store.insert("trial", [(key, position) for position, keys in rows for key in keys])
    for reach in _EFFORTS:
        found = (probe(store, "trial", keys, reach, everything) for keys in family.keys(draw, queries).tolist())
        yield [np.unique(np.concatenate(lists)) for lists in found]


def _clustering(
    queries: np.ndarray, vectors: np.ndarray, random: np.random.Generator
) -> Iterator[Iterable[np.ndarray]]:
    centres = fit_centres(vectors, int(4 * len(vectors) ** 0.5), random)
    cells = nearest_centre(vectors, centres)
    ranks = (-closeness(queries, centres)).argsort(1).argsort(1)
    for count in _EFFORTS:
        yield [np.flatnonzero((rank < count)[cells]) for rank in ranks]
