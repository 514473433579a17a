import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from annotation.evaluation.outlines import next_click
from annotation.regions import tracing
from annotation.regions.geometry import count_vertices, iou, parse, to_geojson
from annotation.regions.outlines import NothingThereError, Outliner, encode
from annotation.regions.prompts import BadPromptError, Box, Click, Prompt, checked, window_for
from tests.scene import DOT, RING, SCENE_SIZE, SLAB, scene

WHOLE = Box(0, 0, 200, 100)


@pytest.fixture(scope="module")
def outliner():
    return encode(scene(), *SCENE_SIZE)


def test_one_click_gives_an_object_with_few_vertices(outliner):
    shape = outliner.outline(Prompt((Click(*SLAB.centroid.coords[0]),)))
    assert iou(shape, SLAB) > 0.95
    assert count_vertices([shape]) <= 12


def test_a_hole_is_kept(outliner):
    shape = outliner.outline(Prompt((Click(*RING.centroid.coords[0], inside=False),), Box(*RING.bounds)))
    assert iou(shape, RING) > 0.9
    assert len(shape.interiors) == 1


def test_a_box_bounds_the_outline_until_a_click_reaches_past_it(outliner):
    left, top, right, bottom = SLAB.bounds
    box = Box(left, top, right - 40, bottom)
    assert outliner.outline(Prompt(box=box)).bounds[2] <= box.right
    assert outliner.outline(Prompt((Click(right - 10, top + 50),), box)).bounds[2] > right - 5


def test_remembered_masks_do_not_change_the_answer(outliner):
    clicks = (Click(700, 300), Click(650, 500), Click(250, 170, inside=False))
    for count in (1, 2):
        outliner.outline(Prompt(clicks[:count]))
    assert outliner.outline(Prompt(clicks)) == Outliner(outliner.features, outliner.window).outline(Prompt(clicks))


def test_zooming_in_finds_a_small_object_in_the_pixels_of_the_full_size_photo(outliner):
    (x, y), half = (
        DOT.centroid.coords[0],
        scene().resize((SCENE_SIZE[0] // 2, SCENE_SIZE[1] // 2), Image.Resampling.BOX),
    )
    prompt = Prompt((Click(x, y),))
    near = encode(half, *SCENE_SIZE, window_for(*SCENE_SIZE, Box(x - 40, y - 30, x + 50, y + 30), prompt))
    assert iou(near.outline(prompt), DOT) > max(0.85, iou(outliner.outline(prompt), DOT))


def test_an_outline_with_nothing_in_it_is_refused(outliner):
    with pytest.raises(NothingThereError, match="Nothing was found"):
        outliner.outline(Prompt((Click(800, 380, inside=False),) * 3, Box(799.5, 379.5, 800.5, 380.5)))


@pytest.mark.parametrize(
    ("prompt", "cause"),
    [
        (Prompt(), "Start with a click inside"),
        (Prompt((Click(5, 5, inside=False),)), "Start with a click inside"),
        (Prompt((Click(5, 100.5),)), "outside the 200 × 100 photo"),
        (Prompt((Click(float("nan"), 5),)), "outside the 200 × 100 photo"),
        (Prompt((Click(5, 5),) * 41), "at most 40 clicks"),
        (Prompt(box=Box(5, 5, 5, 50)), "box is empty"),
        (Prompt(box=Box(50, 50, 5, 5)), "box is empty"),
        (Prompt(box=Box(5, 5, float("inf"), 50)), "box is empty"),
        (Prompt(box=Box(300, 5, 400, 50)), "box is outside"),
    ],
)
def test_a_bad_prompt_is_refused_with_its_cause(prompt, cause):
    with pytest.raises(BadPromptError, match=cause):
        checked(prompt, 200, 100)


def test_a_prompt_is_put_in_order():
    outside, inside = Click(1, 1, inside=False), Click(2, 2)
    assert checked(Prompt((outside, inside)), 200, 100).clicks == (inside, outside)
    assert checked(Prompt(box=Box(-9, 5, 300, 50)), 200, 100).box == (0, 5, 200, 50)


@given(st.integers(1, 9000), st.integers(1, 9000), st.lists(st.floats(0, 1), min_size=6, max_size=6))
def test_a_window_lies_on_the_photo_and_holds_the_view_and_the_clicks(width, height, shares):
    (left, top), (across, down), click = np.reshape(shares, (3, 2)) * [width - 1, height - 1]
    view = Box(left, top, left + across + 1.5, top + down + 1.5)
    window = shapely.box(*window_for(width, height, view, Prompt((Click(*click),))))
    photo = shapely.box(0, 0, width, height)
    assert photo.covers(window)
    assert window.covers(shapely.box(*view) & photo)
    assert window.covers(shapely.Point(click))


def test_a_small_pan_keeps_the_window():
    assert len({window_for(4000, 3000, Box(1030 + x, 1030, 1630 + x, 1430)) for x in range(0, 30, 5)}) == 1


def test_a_contour_falls_between_cells_and_reaches_the_edge_of_its_window():
    scores = np.tile([1.0, 1.0, -3.0, -3.0], (4, 1))
    assert tracing.tidy(tracing.contour(scores, Box(100, 50, 140, 70))).equals(shapely.box(100, 50, 117.5, 70))


def test_specks_and_pinholes_go_unless_a_click_asked_for_them():
    shape = shapely.box(0, 0, 90, 90) - shapely.box(40, 40, 46, 46) | shapely.box(150, 0, 156, 6)
    assert tracing.tidy(shape).equals(shapely.box(0, 0, 90, 90))
    assert tracing.tidy(shape, [Click(43, 43, inside=False), Click(153, 3)]).equals(shape)


@given(arrays(float, (9, 9), elements=st.sampled_from([-2, -0.01, 0, 0.01, 3]), fill=st.nothing()))
def test_any_scores_give_a_shape_that_can_be_submitted(scores):
    shape = tracing.tidy(tracing.contour(scores, WHOLE))
    if not shape.is_empty:
        assert shape.is_valid
        assert shapely.box(*WHOLE).covers(parse(to_geojson(shape)))


def test_the_simulated_person_clicks_in_the_middle_of_the_worst_error():
    truth = shapely.box(0, 0, 100, 100)
    missed, extra = next_click(truth, shapely.box(0, 0, 60, 100)), next_click(truth, shapely.box(5, 0, 200, 100))
    assert (missed.x, missed.inside) == (pytest.approx(80, abs=1), True)
    assert extra == pytest.approx((150, 50, False), abs=1.5)
    assert not extra.inside
