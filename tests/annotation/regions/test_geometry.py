import time

import numpy as np
import pytest
import shapely
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from annotation.regions.answers import MAX_REGIONS, read_answer
from annotation.regions.geometry import BadGeometryError, fit, from_geojson, parse, to_geojson
from annotation.regions.masks import from_mask, to_mask
from indexing.errors import AnnorError
from tests.shapes import corners, polygon, region

SQUARE = corners(0, 0, 10, 10)
rings = st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), min_size=3, max_size=12)
anything = st.recursive(st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=2), st.lists)


def winding(ring, x, y):
    turns = 0
    for (ax, ay), (bx, by) in zip(ring, [*ring[1:], ring[0]], strict=True):
        side = (bx - ax) * (y - ay) - (x - ax) * (by - ay)
        turns += (ay <= y < by and side > 0) - (by <= y < ay and side < 0)
    return turns


def test_a_bow_tie_keeps_both_halves():
    shape = parse(polygon([(0, 0), (10, 10), (10, 0), (0, 10)]))
    assert (shape.is_valid, shape.area, len(shape.geoms)) == (True, 50, 2)


def test_a_star_keeps_its_middle():
    assert parse(polygon([(50, 0), (80, 90), (0, 35), (100, 35), (20, 90)])).contains(shapely.Point(50, 50))


@given(rings)
def test_a_repaired_ring_holds_just_what_it_winds_around(ring):
    points = np.random.default_rng(0).uniform(0, 20, (200, 2))
    inside = [winding(ring, x, y) != 0 for x, y in points.tolist()]
    assume(any(inside))
    shape = parse(polygon(ring))
    assert shape.is_valid
    assert shapely.contains_xy(shape, points).tolist() == inside
    assert from_geojson(to_geojson(shape)).equals_exact(shape, 0)


def test_holes_cut_and_overlapping_parts_join():
    assert parse(polygon(SQUARE, corners(2, 2, 4, 4))).area == 96
    assert parse(polygon(SQUARE, corners(8, 2, 14, 4))).area == 96
    parts = [polygon(SQUARE)["coordinates"], polygon(corners(5, 0, 15, 10))["coordinates"]]
    assert parse({"type": "MultiPolygon", "coordinates": parts}).area == 150


@pytest.mark.parametrize(
    ("geometry", "cause"),
    [
        (polygon([(0, 0), (5, 5)]), "three different points"),
        (polygon([(0, 0), (5, 5), (9, 9)]), "no area"),
        (polygon([(0, 0), (5, 0), (float("nan"), 9)]), "finite"),
        (polygon([(0, 0), (5, 0), (10**400, 9)]), "finite"),
        (polygon([(0, 0), (5, 0), ("7", 9)]), "pair of numbers"),
        (polygon([(0, 0), (5, 0), (900, 9)]), "800 pixels outside the 100 × 80 photo"),
        (polygon(corners(101, 0, 103, 9)), "lies outside"),
        ({"type": "Polygon", "coordinates": SQUARE}, "pair of numbers"),
        ({"type": "Polygon", "coordinates": []}, "nested"),
        ({"type": "Point", "coordinates": [1, 1]}, "Polygon or MultiPolygon"),
        (polygon([(n / 200, n % 2) for n in range(10_001)]), "at most 10,000 points"),
    ],
)
def test_bad_geometry_is_refused_with_its_cause(geometry, cause):
    with pytest.raises(BadGeometryError, match=cause):
        fit(parse(geometry), 100, 80)


@given(st.sampled_from(["Polygon", "MultiPolygon"]), anything)
def test_any_coordinates_are_a_shape_or_a_refusal(kind, coordinates):
    try:
        shape = parse({"type": kind, "coordinates": coordinates})
    except BadGeometryError:
        return
    assert shape.is_valid


def test_a_slight_overshoot_is_clipped():
    assert fit(parse(polygon(corners(-3, 10, 104, 20))), 100, 80).bounds == (0, 10, 100, 20)


def scribbles(count, points):
    return np.random.default_rng(0).uniform(0, 80, (count, points, 2)).tolist()


@pytest.mark.parametrize(
    "rings",
    [scribbles(1, 9_000), scribbles(290, 99), [[(n / 900 + n % 2 * 70, n % 2 * 70) for n in range(9_000)] + [(90, 0)]]],
    ids=["one scribble", "many small ones", "a comb"],
)
def test_a_tangle_is_refused_quickly(rings):
    start = time.process_time()
    with pytest.raises(BadGeometryError, match="cross more than 5,000 times"):
        read_answer([{"tag": f"w{n}", "geometry": polygon(ring)} for n, ring in enumerate(rings)], [], 100, 80)
    assert time.process_time() - start < 3


def test_a_detailed_drawing_is_not_a_tangle():
    circles = [shapely.Point(30 + 20 * n, 40).buffer(25, quad_segs=2500) for n in range(3)]
    answer = read_answer([{"tag": "cow", "geometry": to_geojson(each)} for each in circles], [], 100, 80)
    assert [each.shape for each in answer.outlines] == circles


@pytest.mark.parametrize(
    ("regions", "absent", "cause"),
    [
        ([region(), {"tag": "sky", "geometry": None}], [], r"Region 2 \(“sky”\)"),
        ([region("Cow")], ["cow"], "both outlined and marked"),
        ([region()] * (MAX_REGIONS + 1), [], "at most 500 regions"),
    ],
)
def test_a_bad_answer_is_refused(regions, absent, cause):
    with pytest.raises(AnnorError, match=cause):
        read_answer(regions, absent, 100, 80)


def test_only_a_rectangle_is_marked_as_a_box():
    triangle = {"tag": "cow", "geometry": polygon(SQUARE[:3]), "box": True}
    answer = read_answer([region(box=True), region(), triangle], [], 100, 80)
    assert [outline.box for outline in answer.outlines] == [True, False, False]


def test_a_ten_by_ten_square_is_a_hundred_pixels():
    assert to_mask(shapely.box(3, 4, 13, 14), 20, 20).sum() == 100


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12), fill=st.nothing()))
def test_a_mask_survives_as_a_shape_with_its_holes_and_parts(mask):
    assume(mask.any())
    shape = from_mask(mask)
    assert (shape.is_valid, shape.area) == (True, mask.sum())
    assert (to_mask(shape, *mask.shape[::-1]) == mask).all()
