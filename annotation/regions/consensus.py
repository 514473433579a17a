"""Merging several workers' answers about one photo into one.

For each word, the workers first vote on whether it is there. The outlines of those who drew it then cut the photo
into faces, each wholly inside or outside every outline, and they vote on each face. Last, the agreed faces are
shared out among the objects, which are outlines matched by overlap. Voting before matching lets a worker who drew
two cows as one shape still count for both.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import mode

import numpy as np
import shapely

from annotation.regions import geometry
from annotation.regions.answers import Answer, Outline, likeness
from annotation.regions.geometry import Shape

# Chosen with `python -m benchmarks.crowd_consensus --tune` on MSRC's training photos. Higher powers gain nothing.
RELIABILITY_POWER = 2
LOCAL_POWER = 1
# Outlines with at least this IoU may be the same object.
SAME_OBJECT = 0.3
# Parts and holes under this share of their object's area are crumbs of the vote.
CRUMB = 0.001
MAX_CROSSINGS = 50_000
_TIE = 1e-9


@dataclass(frozen=True)
class Consensus:
    """`verdicts` has the words that were agreed on, and whether each is present.

    `agreement` is the mean likeness over pairs of answers, and `by_worker` each answer's mean likeness to the
    others, weighted as their votes are. With one answer, there is neither.
    """

    outlines: list[Outline]
    verdicts: dict[str, bool]
    agreement: float | None = None
    by_worker: Sequence[float | None] = ()


def reliability(accuracies: float, golds: int, agreements: float, compared: int) -> float:
    """From the sums and counts of a worker's scores. A gold photo counts thrice, and a newcomer starts at 0.6."""
    return (0.6 + 3 * accuracies + agreements) / (1 + 3 * golds + compared)


def merge(answers: Sequence[Answer], reliabilities: Sequence[float]) -> Consensus:
    if len(answers) == 1:
        only = answers[0]
        return Consensus(list(only.outlines), {word: word in only.layers for word in sorted(only.words)})
    everything = Answer([outline for answer in answers for outline in answer.outlines])
    geometry.check_crossings([[each.shape for each in layer] for layer in everything.layers.values()], MAX_CROSSINGS)
    weights = np.maximum(reliabilities, 0.01) ** RELIABILITY_POWER
    outlines, verdicts = [], {}
    for word in sorted({word for answer in answers for word in answer.words}):
        drew = np.array([word in answer.layers for answer in answers])
        denied = np.array([word in answer.absent for answer in answers])
        lead = weights[drew].sum() - weights[denied].sum()
        if (drew | denied).sum() < 2 or abs(lead) < _TIE:  # One voice among several settles nothing.
            continue
        verdicts[word] = bool(lead > 0)
        if lead > 0:
            outlines += _merge_layers([each.layers[word] for each in answers if word in each.layers], weights[drew])
    return Consensus(outlines, verdicts, *_agreement(answers, weights))


def _agreement(answers: Sequence[Answer], weights: np.ndarray) -> tuple[float | None, list[float]]:
    if len(answers) < 2:
        return None, []
    alike, others = np.zeros((len(answers),) * 2), 1 - np.eye(len(answers))
    for (i, one), (j, other) in combinations(enumerate(answers), 2):
        # Answers with no word in common are compared on all their words, so that silence does not agree.
        alike[i, j] = alike[j, i] = likeness(one, other, one.words & other.words or one.words | other.words)
    return float(alike.sum() / others.sum()), (alike @ weights / (others @ weights)).tolist()


def _merge_layers(layers: Sequence[Sequence[Outline]], weights: np.ndarray) -> list[Outline]:
    drawn = [outline for layer in layers for outline in layer]
    if len(layers) == 1:
        return drawn
    worker = np.repeat(np.arange(len(layers)), [len(layer) for layer in layers])
    faces, held = _overlay(shapes := [outline.shape for outline in drawn])
    areas = shapely.area(faces)
    covers = np.zeros((len(layers), len(faces)), bool)
    for each, own in zip(worker, held, strict=True):
        covers[each, own] = True

    # Even a good worker slips, so a layer that is unlike the others loses weight for this word.
    others = 1 - np.eye(len(layers))
    shared = (covers * areas) @ covers.T
    support = (_iou(shared, np.diag(shared)[:, None], np.diag(shared)) * others) @ weights / (others @ weights)
    weights = weights * np.maximum(support, 0.01) ** LOCAL_POWER
    weights = weights / weights.sum()
    agreed = weights @ covers >= 0.5 - _TIE

    share = weights[worker]
    objects = [each for each in _match(shapes, held, areas, worker) if share[each].sum() >= 0.5 - _TIE]
    claims = [_claim([held[one] for one in each], share[each]) for each in objects]
    strongest = np.zeros(len(faces))
    for at, claim in claims:
        strongest[at] = np.maximum(strongest[at], claim)
    merged, word = [], drawn[0].word
    for members, (at, claim) in zip(objects, claims, strict=True):
        made = _mostly_made([drawn[each] for each in members])
        # Where boxes carry the vote, its edge is theirs and not the object's.
        if np.average([drawn[each].box for each in members], weights=share[members]) >= 0.5 - _TIE:
            bounds = np.average([drawn[each].shape.bounds for each in members], 0, share[members])
            merged.append(Outline(word, shapely.box(*bounds), box=True, made=made))
        else:
            # A face goes to its strongest claim, and to another object only if most of that one's outlines hold it.
            own = at[agreed[at] & (claim >= np.minimum(0.5 + 2 * _TIE, strongest[at]) - _TIE)]
            merged.append(Outline(word, _without_crumbs(faces[own], CRUMB * areas[own].sum()), made=made))
    unmatched = _without_crumbs(faces[agreed & (strongest == 0)], CRUMB * areas[agreed].sum())
    merged += [Outline(word, part, made=_mostly_made(drawn)) for part in shapely.get_parts(unmatched)]
    return [outline for outline in merged if not outline.shape.is_empty]


def _mostly_made(outlines: Sequence[Outline]) -> str:
    return mode(each.made for each in outlines)


def _overlay(shapes: Sequence[Shape]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The faces, and the numbers of those that each shape holds. Five workers' 500 objects make 100,000."""
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all(shapely.boundary(shapes))]))
    points = shapely.STRtree(shapely.point_on_surface(faces))
    return faces, [points.query(shape, "contains") for shape in shapes]


def _iou(shared: np.ndarray, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return shared / np.maximum(one + other - shared, _TIE)


def _claim(held: Sequence[np.ndarray], shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The faces that any of an object's outlines holds, and the share of its vote that holds each."""
    faces, which = np.unique(np.concatenate(held), return_inverse=True)
    return faces, np.bincount(which, np.repeat(shares / shares.sum(), [len(each) for each in held]))


def _match(
    shapes: Sequence[Shape], held: Sequence[np.ndarray], areas: np.ndarray, worker: np.ndarray
) -> list[list[int]]:
    """Groups of outlines, joined from the greatest overlap down, with at most one outline from each worker."""
    groups, own = [[each] for each in range(len(worker))], np.array([areas[each].sum() for each in held])
    near = shapely.STRtree(shapes).query(shapes)
    first, second = near[:, worker[near[0]] < worker[near[1]]]
    shared = [areas[np.intersect1d(held[i], held[j], True)].sum() for i, j in zip(first, second, strict=True)]
    overlaps = _iou(np.array(shared), own[first], own[second])
    alike = overlaps >= SAME_OBJECT
    for _, i, j in sorted(zip(-overlaps[alike], first[alike], second[alike], strict=True)):
        if not {*worker[groups[i]]} & {*worker[groups[j]]}:
            joined = sorted(groups[i] + groups[j])
            for each in joined:
                groups[each] = joined
    return [group for each, group in enumerate(groups) if group[0] == each]


def _without_crumbs(faces: np.ndarray, crumb: float) -> Shape:
    return geometry.union(
        shapely.Polygon(part.exterior, [hole for hole in part.interiors if shapely.Polygon(hole).area > crumb])
        for part in shapely.get_parts(shapely.union_all(faces))
        if part.area > crumb
    )
