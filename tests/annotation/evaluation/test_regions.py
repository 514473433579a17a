import pytest
from shapely import box

from annotation.evaluation.regions import score_regions
from indexing.errors import AnnorError


def test_areas_are_summed_over_photos_and_unlabelled_pixels_are_kept_apart():
    first = {"cow": box(0, 0, 10, 10), "sky": box(10, 0, 20, 10)}, {"cow": box(0, 0, 15, 20), "cat": box(0, 0, 1, 1)}
    second = {"cow": box(0, 0, 10, 10)}, {}
    found = score_regions([first, second])
    assert found.by_word == {"cow": 100 / 250, "sky": 0}
    assert (found.mean_iou, found.mean_iou_all_pixels, found.pixel_accuracy) == (0.2, 100 / 400 / 2, 0.3333)


def test_nothing_to_measure_is_an_error():
    with pytest.raises(AnnorError, match="nothing to measure"):
        score_regions([({}, {"cow": box(0, 0, 1, 1)})])
