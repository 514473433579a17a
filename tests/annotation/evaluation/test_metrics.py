from pathlib import Path

import numpy as np
import pytest

from annotation.evaluation.metrics import average_precision, calibration_error, word_scores
from annotation.evaluation.tags import score_tags
from annotation.formats.records import PhotoRecord
from annotation.methods.base import Suggestion


def test_word_scores_average_over_words_and_count_an_ungiven_word_as_zero():
    truth = np.array([[1, 1, 0], [1, 0, 0], [0, 0, 0]], bool)
    given = np.array([[1, 0, 1], [1, 0, 0], [1, 0, 0]], bool)
    scores = word_scores(given, truth)
    assert (scores.precision, scores.recall, scores.f1, scores.n_plus) == pytest.approx((1 / 3, 1 / 2, 0.4, 1))


def test_disas_measures_are_means_of_each_words_and_each_photos_own():
    ranked = [Suggestion("a", 0.9), Suggestion("b", 0.5), Suggestion("c", 0.1)]
    photos = [PhotoRecord(Path(), "", keywords=list(words)) for words in ("ac", "b")]
    found = score_tags([(photo, ranked[:1], ranked) for photo in photos], "abc")
    assert (found.concept_f, found.sample_precision, found.sample_recall, found.sample_f) == (22.22, 50, 25, 33.33)
    assert found.sample_map == round(100 * (5 / 6 + 1 / 2) / 2, 2)


def test_average_precision():
    assert average_precision(np.array([0.9, 0.8, 0.7]), np.array([True, False, True])) == pytest.approx(5 / 6)


def test_ties_earn_no_credit_for_their_order():
    assert average_precision(np.zeros(4), np.array([True, False, False, False])) == 0.25


def test_calibration_error_weighs_bins_by_size_and_ignores_low_scores():
    scores, truth = np.array([0.95, 0.95, 0.25, 0.05]), np.array([True, False, False, True])
    assert calibration_error(scores, truth) == pytest.approx((0.9 + 0.25) / 3)
