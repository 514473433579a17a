import numpy as np
import pytest

from annor_web.jobs import runner
from annor_web.library import changes
from annor_web.library.models import Dataset, Label, Origin, Photo
from annor_web.tagging import quality
from annor_web.tagging.taggers import tagger
from annotation.evaluation.partial import word_qualities
from tests.photos import image


@pytest.fixture
def labelled(herd):
    """Forty noisy cats and coffees. "quorvex" marks the cats; "chance" marks half of each, so it cannot be learned."""
    photos, rng, embeddings = herd(40), np.random.default_rng(0), tagger().embeddings
    Label.objects.all().delete()
    kinds = [embeddings.of_image(image(subject)) for subject in ("cat", "coffee")]
    for number, photo in enumerate(photos):
        embeddings.put({photo.pk: kinds[number % 2] + rng.normal(0, 0.02, len(kinds[0]))})
        for word in [("quorvex", "drink")[number % 2], *["chance"] * (number % 4 < 2)]:
            Label.objects.create(photo=photo, word=word, present=True, origin=Origin.IMPORT)
        changes.announce(photo, status="ready", sha256=rng.bytes(32).hex())


def measured(admin):
    admin.call("post", "/quality")
    runner.drain()
    report = admin.call("get", "/quality").json()["report"]
    return report, {each["word"]: each for each in report["words"]}


def test_a_held_out_photo_does_not_see_its_own_labels(admin, labelled):
    Photo.objects.update(covered=True)
    Dataset.objects.update(exhaustive=["chance", "drink", "quorvex"])
    report, words = measured(admin)
    assert (report["tested"], words["quorvex"]["precision"], words["quorvex"]["recall"]) == (40, 1, 1)
    assert words["chance"]["average_precision"] < 0.75
    assert admin.get("/quality?order=worst").text.count("<circle") >= 5


def test_partial_labels_give_no_precision_and_a_huge_library_is_sampled(admin, member, labelled, monkeypatch):
    monkeypatch.setattr(quality, "MOST_PHOTOS", 30)
    monkeypatch.setattr(quality, "MOST_TESTED", 20)
    member.answer(member.upload("cat"), "private")
    report, words = measured(admin)
    assert [report[key] for key in ("photos", "tested", "sampled", "precision")] == [30, 20, True, None]
    assert (set(words), words["quorvex"]["recall"]) == ({"quorvex", "drink", "chance"}, 1)
    assert "3 of 3 words have no precision" in admin.get("/quality").text


def test_too_few_labels_are_explained(admin):
    admin.call("post", "/quality")
    runner.drain()
    assert (admin.call("get", "/quality").status_code, "at least 10" in admin.get("/quality").text) == (404, True)


def test_a_suggestion_that_nobody_has_answered_is_neither_right_nor_wrong():
    scores = np.array([[0.9, 0.8, 0.7, 0.2, 0.1]]).T
    yes, no = np.array([[1, 0, 0, 1, 0]], bool).T, np.array([[0, 1, 0, 0, 1]], bool).T
    (found,) = word_qualities(["a"], scores, yes, no, 0.5)
    assert (found.right, found.wrong, found.unchecked, found.precision, found.recall) == (1, 1, 1, 0.5, 0.5)
    assert found.average_precision == pytest.approx((1 + 2 / 3) / 2)
