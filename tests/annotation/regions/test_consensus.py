import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from shapely import Point, box

from annotation.regions.answers import Answer, Outline, likeness
from annotation.regions.consensus import merge
from annotation.regions.geometry import iou, union

LEFT, RIGHT = box(0, 0, 10, 10), box(10, 0, 20, 10)
NO = Answer(absent=frozenset({"cow"}))
boxes = st.builds(lambda x, y, w, h: box(x, y, x + w, y + h), *[st.integers(1, 12)] * 4)


def cows(*shapes, **options):
    return Answer([Outline("cow", shape, **options) for shape in shapes])


def shapes(answers, reliabilities=None):
    merged = merge(answers, reliabilities or [0.7] * len(answers))
    return sorted((outline.shape for outline in merged.outlines), key=lambda shape: shape.bounds)


def test_identical_answers_come_back_exactly_with_holes_and_parts():
    shape = union([LEFT - box(2, 2, 5, 5), box(30, 30, 35, 35)])
    (merged,) = shapes([cows(shape)] * 3)
    assert merged.equals(shape)
    assert merge([cows(shape)] * 3, [0.7] * 3).agreement == pytest.approx(1)


def test_the_edge_lies_where_most_put_it():
    (merged,) = shapes([cows(box(0, 0, right, 10)) for right in (9, 10, 12)])
    assert merged.equals(LEFT)


def test_one_reliable_worker_outvotes_two_careless_ones():
    answers = [cows(LEFT), cows(box(0, 0, 30, 30)), cows(box(0, 0, 30, 30))]
    assert iou(shapes(answers, [0.9, 0.2, 0.2])[0], LEFT) == 1
    assert iou(shapes(answers)[0], LEFT) < 0.2


def test_touching_objects_stay_two_though_one_worker_drew_them_as_one():
    merged = shapes([cows(LEFT, RIGHT), cows(RIGHT, LEFT), cows(box(0, 0, 20, 10))])
    assert [shape.bounds for shape in merged] == [LEFT.bounds, RIGHT.bounds]


def test_an_object_that_only_one_of_three_drew_is_dropped():
    assert len(shapes([cows(LEFT, box(40, 40, 50, 50)), cows(LEFT), cows(LEFT)])) == 1


def test_two_workers_who_split_touching_objects_differently_give_each_once():
    merged = shapes([cows(box(0, 0, 20, 10)), cows(LEFT, RIGHT)])
    assert [shape.bounds for shape in merged] == [LEFT.bounds, RIGHT.bounds]


def test_a_small_object_beside_a_large_one_is_no_crumb():
    drawn = [box(0, 0, 300, 150), box(10, 180, 16, 186)]
    assert [shape.bounds for shape in shapes([cows(*drawn)] * 3)] == [shape.bounds for shape in drawn]


@pytest.mark.parametrize(("boxed", "is_box"), [(2, True), (1, False)])
def test_an_object_is_a_box_if_boxes_carry_its_vote(boxed, is_box):
    answers = [cows(LEFT, box=True)] * boxed + [cows(LEFT - box(0, 0, 5, 5))] * (3 - boxed)
    (outline,) = merge(answers, [0.7] * 3).outlines
    assert (outline.box, outline.shape.area) == (is_box, pytest.approx(100 if is_box else 75))


def test_boxes_stay_boxes():
    (outline,) = merge([cows(box(0, 0, 10, 10), box=True), cows(box(2, 2, 12, 12), box=True)], [0.7, 0.7]).outlines
    assert (outline.box, outline.shape.bounds) == (True, pytest.approx((1, 1, 11, 11)))


@pytest.mark.parametrize(
    ("answers", "verdicts"),
    [
        ([NO, NO, cows(LEFT)], {"cow": False}),
        ([NO, cows(LEFT), cows(LEFT)], {"cow": True}),
        ([NO, cows(LEFT)], {}),
        ([Answer(), Answer(), cows(LEFT)], {}),
        ([NO], {"cow": False}),
        ([], {}),
    ],
)
def test_presence_is_voted_on_and_silence_is_not_a_no(answers, verdicts):
    merged = merge(answers, [0.7] * len(answers))
    assert (merged.verdicts, bool(merged.outlines)) == (verdicts, verdicts.get("cow", False))


def test_saying_that_nothing_is_visible_does_not_score_on_a_long_list():
    words = {"cow", *"abcdefghi"}
    truth = Answer(cows(LEFT).outlines, frozenset(words - {"cow"}))
    assert likeness(Answer(absent=frozenset(words)), truth, words) == 0


@given(st.lists(st.tuples(st.lists(boxes, min_size=1, max_size=3), st.floats(0.1, 1)), min_size=2, max_size=5))
def test_the_result_lies_between_what_all_drew_and_what_any_drew(workers):
    answers, trust = [cows(*drawn) for drawn, _ in workers], [weight for _, weight in workers]
    merged = shapes(answers, trust)
    common = areas = [answer.areas["cow"] for answer in answers]
    for area in areas:
        common = [common[0] & area]
    assert all(shape.is_valid for shape in merged)
    assert (union(merged) - union(areas)).area == pytest.approx(0)
    assert (common[0] - union(merged)).area == pytest.approx(0)
    assert (union(merged) ^ union(shapes(answers[::-1], trust[::-1]))).area == pytest.approx(0)


def test_hundreds_of_objects_merge_in_little_memory():
    answers = [
        Answer([Outline("cell", Point(11 * n + worker / 9, 9).buffer(5, quad_segs=3)) for n in range(300)])
        for worker in range(4)
    ]
    tracemalloc.start()
    merged = merge(answers, [0.6] * 4)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (len(merged.outlines), peak < 20e6) == (300, True)
