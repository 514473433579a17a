import numpy as np
import pytest

from annotation.evaluation.metrics import average_precision, calibration_error, word_scores


def test_word_scores_average_over_words_and_count_an_ungiven_word_as_zero():
    truth = np.array([[1, 1, 0], [1, 0, 0], [0, 0, 0]], bool)
    given = np.array([[1, 0, 1], [1, 0, 0], [1, 0, 0]], bool)
    scores = word_scores(given, truth)
    assert (scores.precision, scores.recall, scores.f1, scores.n_plus) == pytest.approx((1 / 3, 1 / 2, 0.4, 1))


def test_average_precision():
    assert average_precision(np.array([0.9, 0.8, 0.7]), np.array([True, False, True])) == pytest.approx(5 / 6)


def test_ties_earn_no_credit_for_their_order():
    assert average_precision(np.zeros(4), np.array([True, False, False, False])) == 0.25


def test_calibration_error_weighs_bins_by_size_and_ignores_low_scores():
    scores, truth = np.array([0.95, 0.95, 0.25, 0.05]), np.array([True, False, False, True])
    assert calibration_error(scores, truth) == pytest.approx((0.9 + 0.25) / 3)
