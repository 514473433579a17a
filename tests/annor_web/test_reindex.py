import pytest

from annor_web.jobs import runner
from annor_web.jobs.models import Job
from annor_web.library import files
from annor_web.library.models import Label, Photo
from annor_web.tagging import generations, taggers, tidying
from annor_web.tagging import reindex as reindexing
from annor_web.tagging.parts import PARTS
from annor_web.tagging.taggers import store_of, tagger
from annotation.methods.auto.embeddings import PHOTOS
from tests.photos import jpeg


@pytest.fixture(autouse=True)
def _no_grace(monkeypatch):
    monkeypatch.setattr(tidying, "GRACE", 0)


def indexed(generation=None):
    return [tagger(part.method, generation).indexed() for part in PARTS]


def test_a_reindex_gives_the_same_answers_and_drops_the_old_generation(member, shared):
    shared({"cat": "quorvex", "coffee": "drink"}, shots=(2, 4))
    photo = member.upload("cat")
    member.answer(photo, "mine")

    def state():
        answers = [member.get(f"/api/v1/photos/{photo}?method={method}").json() for method in ("auto", "annor-lg")]
        return answers, list(Label.objects.values()), indexed()

    old, before = generations.serving(), state()
    outcome = reindexing.rebuild()
    runner.drain()
    assert (outcome.indexed, outcome.switched, generations.serving().pk) == (5, True, outcome.generation)
    assert state() == before
    assert indexed(old) == [set(), set()]


def test_photos_that_come_and_go_during_a_reindex_are_followed(member):
    first, second, third = (member.upload("cat", shot) for shot in range(3))
    waiting, old, added = member.send(jpeg("rocket")).json()["id"], generations.serving(), []

    def meanwhile(done, _total, step):
        assert generations.serving() == old
        if (done, step) == (1, "photos"):
            member.delete(f"/api/v1/photos/{second}")
            member.delete("/api/v1/bin")
            added.append(member.upload("coffee"))
            assert "coffee" in member.tags(added[0])

    assert reindexing.rebuild(meanwhile).switched
    runner.drain()
    assert indexed() == [{first, third, waiting, *added}] * 2


def test_it_does_not_switch_to_an_index_that_lacks_a_photo(member, settings):
    kept, lost = member.upload("cat"), member.upload("coffee")
    (settings.MEDIA_ROOT / files.name_of(Photo.objects.get(pk=lost).key, files.ORIGINAL)).unlink()
    outcome = reindexing.rebuild()
    assert (outcome.switched, [each.file for each in outcome.skipped]) == (False, ["coffee0.jpg"])
    assert "coffee" in member.tags(lost)

    member.delete(f"/api/v1/photos/{lost}")
    resumed = reindexing.rebuild()
    assert (resumed.generation, resumed.indexed, resumed.switched) == (outcome.generation, 0, True)
    assert indexed() == [{kept}] * 2


def test_what_is_in_the_bin_can_be_restored_after_a_reindex(admin):
    other = admin.call("post", "/datasets", name="other").json()["id"]
    photos = [admin.upload("cat"), admin.upload("coffee", dataset="other")]
    admin.call("post", "/bin", photos=photos[:1])
    admin.call("delete", f"/datasets/{other}")
    assert admin.call("post", "/reindex").status_code == 202
    runner.drain()
    admin.call("post", "/bin/restore", photos=photos[:1], datasets=[other])
    assert (indexed(), "coffee" in admin.tags(photos[1])) == ([set(photos)] * 2, True)


@pytest.mark.parametrize("whole", [True, False])
def test_a_cancelled_reindex_goes_on_from_where_it_stopped(admin, shared, monkeypatch, whole):
    photos = shared({"cat": "cat"}, shots=range(3))
    body = {} if whole else {"dataset": f"id:{Photo.objects.first().dataset_id}"}
    job, report = admin.call("post", "/reindex", **body).json()["id"], reindexing.report

    def cancel_at_one(running, done, total, step):
        if done == 1:
            admin.post(f"/api/v1/jobs/{job}/cancel")
        report(running, done, total, step)

    with monkeypatch.context() as patch:
        patch.setattr(reindexing, "report", cancel_at_one)
        runner.drain()
    assert (Job.objects.get(pk=job).state, generations.is_half_built()) == ("cancelled", whole)
    assert admin.call("post", "/reindex", **body).json()["id"] == job
    runner.drain()
    ended = Job.objects.get(pk=job)
    assert (ended.state, ended.result["switched"], ended.result["indexed"] < 3) == ("done", whole, True)
    assert indexed() == [set(photos.values())] * 2


def test_an_unfinished_reindex_can_be_discarded(admin, settings):
    admin.upload("cat")
    lost = Photo.objects.get(pk=admin.upload("coffee"))
    (settings.MEDIA_ROOT / files.name_of(lost.key, files.ORIGINAL)).unlink()
    job = admin.call("post", "/reindex").json()["id"]
    runner.drain()
    assert "coffee0.jpg could not be read" in admin.get(f"/api/v1/jobs/{job}").json()["error"]
    half_built = generations.building()
    assert admin.call("delete", "/reindex").status_code == 204
    runner.drain()
    assert (indexed(half_built), len(generations.live()), "coffee" in admin.tags(lost.pk)) == ([set()] * 2, 1, True)


def test_reindexing_a_dataset_mends_what_other_answers_have_learned_from_it(admin, shared):
    examples = shared({"cat": "quorvex", "coffee": "drink"}, shots=(2,))
    photo, store = admin.upload("cat"), store_of(generations.serving())
    before = admin.photo(photo)
    cat, coffee = examples["cat2.jpg"], examples["coffee2.jpg"]
    store.put(PHOTOS, {cat: store.get(PHOTOS, [coffee])[coffee]})
    taggers._opened.cache_clear()  # As a process that starts now would find it.
    assert admin.photo(photo) != before

    admin.call("post", "/reindex", dataset=Photo.objects.get(pk=cat).dataset.name)
    runner.drain()
    assert [(tag, each["score"]) for tag, each in admin.tags(photo).items()] == [
        (each["tag"], pytest.approx(each["score"], abs=1e-4)) for each in before["tags"]
    ]


def test_reindexing_a_dataset_keeps_the_visterms_of_a_photo_whose_features_change(admin, shared):
    cat, coffee = shared({"cat": "pet", "coffee": "drink"}, shots=(2,)).values()
    store = store_of(generations.serving())
    before = store.get("annor_visterms", [cat])
    store.put("annor_parts", {cat: store.get("annor_parts", [coffee])[coffee]})
    admin.call("post", "/reindex", dataset=Photo.objects.get(pk=cat).dataset.name)
    runner.drain()
    assert store.get("annor_visterms", [cat]) == before != {}
