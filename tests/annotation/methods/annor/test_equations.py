"""The worked examples of sections 6.1 and 6.2, which the paper rounds to two places."""

import pytest

from annotation.labels import LabelSet
from annotation.methods.annor import equations
from annotation.methods.annor.cooccurrence import together
from annotation.methods.annor.labelled import Labelled


def inherited(probability, tags):
    return [round(probability * equations.importance(position + 1), 2) for position in range(tags)]


def test_importance():
    assert inherited(1, 4) == [1, 0.63, 0.5, 0.43]


def test_visterms():
    first, second = (
        equations.visterm_probability(4.6, 5, 0.36, 3),
        equations.visterm_probability(3.8, 5, 0.3, 4),
    )
    assert inherited(first, 3) == [0.11, 0.07, 0.06]
    assert inherited(round(second, 2), 4) == [0.06, 0.04, 0.03, 0.03]
    assert equations.tag_probability([0.07, 0.06]) == pytest.approx(0.065)


def test_tiles():
    first, second = (
        equations.tile_probability(0.86 + 0.91, 4, 3),
        equations.tile_probability(0.82 + 0.84, 4, 2),
    )
    assert first == pytest.approx(0.1475)
    assert inherited(round(first, 2), 2) == [0.15, 0.09]
    assert inherited(second, 2) == [0.21, 0.13]
    assert equations.tag_probability([0.09, 0.21]) == pytest.approx(0.15)


def test_cooccurrence_ranks():
    ranks = equations.cooccurrence_ranks({"sky": [6, 2], "sea": [6, 0], "jet": [2], "cat": []})
    assert ranks == pytest.approx({"sky": 4 / 6, "sea": 1, "jet": 2 / 6, "cat": 0})
    assert equations.cooccurrence_ranks({"cat": [], "dog": [0]}) == {"cat": 1, "dog": 1}


def test_pairs_follow_changes_and_leave_out_the_photo_asked_about():
    labels = LabelSet.from_keywords({1: ["sky", "sea"], 2: ["sky", "sea", "jet"]}, complete=False)
    assert together(Labelled([labels], None), ["sky", "sea"]) == {"sky": [2], "sea": [2]}
    assert together(Labelled([labels], 2), ["sky", "sea"]) == {"sky": [1], "sea": [1]}
    labels.set(1, {"sky": True, "sea": False})
    assert together(Labelled([labels], None), ["sky", "sea"]) == {"sky": [1], "sea": [1]}
