from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from annotation.evaluation.copies import evaluate_copies
from annotation.evaluation.lsh import evaluate_lsh
from indexing.errors import AnnorError
from indexing.kmeans import fit_centres, nearest_centre
from indexing.photos.decode import decode
from indexing.photos.samples import sample_path

NAMES = ["astronaut.png", "coffee.png", "chelsea.png", "motorcycle_left.png"]


def saved(folder, margins):
    for name in NAMES:
        image = decode(sample_path(name)).image
        for margin in margins:
            image.crop((margin, 0, image.width, image.height)).resize((192, 128)).save(folder / f"{margin}-{name}")
    return sorted(folder.iterdir())


def test_copies_are_scored_beside_a_bag_of_words(tmp_path):
    found = evaluate_copies(saved(tmp_path, [0]))
    assert (found.queries, found.photos, found.unedited_queries, found.false_rate) == (2, 24, 2, 0)
    assert found.annor.recall == 1
    assert len(found.kmeans.recall_by_edit) == 11
    assert 0.7 < found.kmeans.recall <= 1


def test_duplicates_count_as_false_reports(tmp_path):
    assert evaluate_copies(saved(tmp_path, [0, 10]), queries=1).false_rate == 1


@pytest.mark.parametrize("suffix", ["svg", "png"])
def test_reading_more_recalls_more(tmp_path, suffix):
    plot = tmp_path / f"plot.{suffix}"
    curves = evaluate_lsh(saved(tmp_path, [0, 5, 10]), plot=plot).curves
    assert [curve.descriptor for curve in curves] == ["keypoints"] * 3 + ["tiles"] * 3
    for curve in curves:
        assert curve.recall == sorted(curve.recall)
        assert curve.share_read == sorted(curve.share_read)
        assert curve.share_read[0] < curve.recall[0] <= 1
    if suffix == "svg":
        assert {curve.method for curve in curves} < set(ElementTree.parse(plot).getroot().itertext())
    else:
        assert (213, 94, 0) in {colour for _, colour in Image.open(plot).getcolors(10**6)}


@pytest.mark.parametrize("evaluate", [evaluate_copies, evaluate_lsh])
def test_bad_photos_are_named(tmp_path, evaluate):
    (tmp_path / "empty.jpg").touch()
    with pytest.raises(AnnorError, match="at least two"):
        evaluate([])
    with pytest.raises(AnnorError, match=r"empty\.jpg: The file is empty"):
        evaluate([tmp_path / "empty.jpg", sample_path("coffee.png")])


@pytest.mark.parametrize("evaluate", [evaluate_copies, evaluate_lsh])
def test_flat_photos_leave_nothing_to_measure(tmp_path, evaluate):
    for colour in ("black", "white"):
        Image.new("RGB", (1, 1), colour).save(tmp_path / f"{colour}.png")
    with pytest.raises(AnnorError, match="hese photos"):
        evaluate(list(tmp_path.iterdir()))


@pytest.mark.parametrize(("name", "message"), [("plot.pdf", "svg or .png"), ("missing/plot.svg", "no folder")])
def test_a_bad_plot_path_is_refused_before_the_work(tmp_path, name, message):
    with pytest.raises(AnnorError, match=message):
        evaluate_lsh([], plot=tmp_path / name)


def test_kmeans_parts_two_clusters():
    random = np.random.default_rng(0)
    points = random.normal(size=(40, 3)) + np.repeat([0, 20], 20)[:, None]
    cells = nearest_centre(points, fit_centres(points, 2, random))
    assert {*cells[:20]} == {1 - cell for cell in cells[20:]} != {0, 1}
