"""The protocol of the annotation literature: give each test photo its N best words, and score word by word."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from annotation.evaluation.metrics import calibration_error, mean_average_precision, mean_scores, word_scores
from annotation.formats.records import Collection, PhotoRecord
from annotation.formats.registry import read_collection
from annotation.methods.base import Suggestion
from indexing.errors import AnnorError

# A photo, its few best tags, and every word that the method has a score for.
Answered = tuple[PhotoRecord, Sequence[Suggestion], Sequence[Suggestion]]


@dataclass(frozen=True)
class TagMetrics:
    """Percentages, as the papers print them, but for `mean_ap` and `calibration_error`, which are shares of 1.

    DISA's measures by concept are `precision`, `recall` and `concept_f`. The rest of them are by photo.
    """

    photos: int
    words: int
    precision: float
    recall: float
    f1: float
    n_plus: int
    mean_ap: float
    calibration_error: float
    concept_f: float
    sample_precision: float
    sample_recall: float
    sample_f: float
    sample_map: float


def read_sets(train: Path, test: Path, vocabulary: list[str] | None) -> tuple[Collection, Collection, list[str]]:
    """Both as people labelled them, and the words to score."""
    training, testing = read_collection(train).as_truth(), read_collection(test).as_truth()
    words = vocabulary or training.words or testing.words
    if not set(words) & set(testing.words):
        raise AnnorError(f"No photo in {test} has a keyword from the vocabulary. Is keywords.csv there?")
    return training, testing, words


def thin(
    photos: Sequence[PhotoRecord], count: int | None, withhold: float, seed: int, regions: bool = True
) -> list[PhotoRecord]:
    """A random `count` of the labelled photos, each keyword and its regions dropped with the chance `withhold`."""
    rng = random.Random(seed)
    chosen = [photo for photo in photos if photo.keywords]
    if count is not None:
        if count > len(chosen):
            raise AnnorError(f"The training set has only {len(chosen):,} labelled photos.")
        chosen = rng.sample(chosen, count)
    chosen = [replace(each, keywords=[w for w in each.keywords if rng.random() >= withhold]) for each in chosen]
    return [
        replace(each, regions=[one for one in each.regions if regions and one.outline.word in each.keywords])
        for each in chosen
    ]


def score_tags(answers: Iterable[Answered], vocabulary: Sequence[str]) -> TagMetrics:
    rows = []
    for photo, few, suggestions in answers:
        score = {suggestion.tag: suggestion.score for suggestion in suggestions}
        best = {suggestion.tag for suggestion in few}
        rows.append(np.array([(score.get(w, 0), w in best, w in photo.keywords) for w in vocabulary]).T)
    if not any(row[2].any() for row in rows):
        raise AnnorError("No test photo has a keyword from the vocabulary, so there is nothing to measure.")
    scores, given, truth = np.stack(rows, axis=1)
    truth = truth > 0
    by_word, by_photo = word_scores(given > 0, truth), mean_scores(given.T > 0, truth.T)
    return TagMetrics(
        photos=len(rows),
        words=int(truth.any(0).sum()),
        precision=round(100 * by_word.precision, 2),
        recall=round(100 * by_word.recall, 2),
        f1=round(100 * by_word.f1, 2),
        n_plus=by_word.n_plus,
        mean_ap=round(mean_average_precision(scores, truth), 4),
        calibration_error=round(calibration_error(scores, truth), 4),
        concept_f=round(100 * mean_scores(given > 0, truth)[2], 2),
        sample_precision=round(100 * by_photo[0], 2),
        sample_recall=round(100 * by_photo[1], 2),
        sample_f=round(100 * by_photo[2], 2),
        sample_map=round(100 * mean_average_precision(scores.T, truth.T), 2),
    )
