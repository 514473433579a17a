import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import box

from annotation.regions.relations import among, mask_of, objects, relations

CONVERSE = {"above": "below", "below": "above"}
boxes = st.builds(lambda x, y, w, h: box(x, y, x + w, y + h), *[st.floats(0, 150)] * 2, *[st.floats(0.1, 50)] * 2)


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ((0, 0, 400, 80), (0, 80, 400, 200), "adjacent x-aligned above"),
        ((0, 150, 400, 200), (0, 0, 400, 50), "disjoint x-aligned below"),
        ((20, 50, 100, 150), (250, 60, 330, 140), "disjoint beside y-aligned"),
        ((180, 80, 220, 120), (0, 0, 400, 200), "adjacent x-aligned y-aligned"),
        ((0, 0, 1, 1), (399, 199, 400, 200), "disjoint beside above"),
    ],
)
def test_known_layouts(one, other, expected):
    assert among([("a", box(*one)), ("b", box(*other))], 400, 200)["a", "b"] == expected.split()


def test_each_object_counts_apart():
    cows = [("cow", box(x, 40, x + 20, 60)) for x in (0, 80)]
    assert "beside" in among([*cows, ("sheep", box(40, 40, 60, 60))], 100, 100)["cow", "sheep"]


def test_a_predicted_mask_is_split_into_objects_without_its_specks():
    cows = mask_of(box(0, 40, 20, 60) | box(80, 40, 100, 60) | box(50, 0, 53, 3), 100, 100)
    sheep = [mask_of(box(40, 40, 60, 60), 100, 100)]
    assert relations(objects(cows), sheep) == ["disjoint", "beside", "y-aligned"]


@given(boxes, boxes)
@settings(max_examples=60, derandomize=True, deadline=None)
def test_a_pair_has_one_relation_of_each_kind_and_its_converse(one, other):
    found = among([("a", one), ("b", other)], 200, 200)
    assert len(found["a", "b"]) == 3
    assert found["b", "a"] == [CONVERSE.get(name, name) for name in found["a", "b"]]
