"""Features that are measured only when a method is first used."""

from unittest import mock

import pytest

from annor_web.jobs import runner
from annor_web.jobs.models import Job
from annor_web.library import files
from annor_web.library.models import Dataset, Photo
from annor_web.tagging import extras, reindex, tidying
from indexing.feature_index import FeatureIndex

SCENE = extras.EXTRAS["scene"]


@pytest.fixture
def photos(shared):
    return shared({"cat": "quorvex", "coffee": "drink", "rocket": "launch"}, shots=(2, 4, 6))


def best(person, photo, method="jec"):
    return person.get(f"/api/v1/photos/{photo}/suggestions?method={method}&top=1").json()


def settled(person, photo):
    best(person, photo)
    runner.drain()
    return best(person, photo)


def test_nothing_is_measured_until_the_method_is_used_and_then_the_wait_is_shown(member, photos):
    photo = member.upload("cat")
    assert member.photo(photo)["tags"]
    assert not Job.objects.filter(kind=extras.KIND).exists()

    first = member.get(f"/api/v1/photos/{photo}?method=jec").json()
    assert (first["pending"], first["error"], "6 of 10 so far" in first["notice"]) == (True, "", True)
    runner.drain()
    found = best(member, photo)
    assert (found["pending"], found["notice"], found["results"][0]["tag"]) == (False, "", "quorvex")
    assert not extras.EXTRAS["hexagon_regions"].index().indexed()


def test_a_new_example_counts_in_the_next_answer_and_only_for_its_owner(member, other, photos):
    example, asked, theirs = member.upload("motorcycle"), member.upload("motorcycle", 2), other.upload("motorcycle", 2)
    before = settled(other, theirs)
    member.answer(example, "secret")
    assert best(member, asked)["results"][0]["tag"] == "secret"
    assert best(other, theirs) == before


def test_once_all_are_measured_an_answer_does_not_list_the_examples(member, photos, monkeypatch):
    asked = member.upload("cat")
    before = settled(member, asked)
    monkeypatch.setattr(
        FeatureIndex, "get", spy := mock.create_autospec(FeatureIndex.get, side_effect=FeatureIndex.get)
    )
    assert best(member, asked) == before
    assert {photo for call in spy.call_args_list for photo in call.args[1]} == {asked}


def test_features_follow_the_bin_a_reindex_and_erasure(admin, photos, monkeypatch):
    monkeypatch.setattr(tidying, "GRACE", 0)
    asked, binned = photos["cat2.jpg"], photos["cat4.jpg"]
    before = settled(admin, asked)
    admin.delete(f"/api/v1/photos/{binned}")
    assert [each["photo"] for each in best(admin, asked)["results"][0]["evidence"]] == [photos["cat6.jpg"]]

    assert reindex.rebuild().switched
    assert SCENE.index().indexed() == set(photos.values())
    admin.call("post", "/bin/restore", photos=[binned])
    assert best(admin, asked) == before

    SCENE.index().put({asked: SCENE.index().of(photos["rocket2.jpg"])})
    reindex.request_reindex(Dataset.objects.get(name="shared"))
    runner.drain()
    assert best(admin, asked) == before

    admin.delete(f"/api/v1/photos/{binned}")
    admin.call("post", "/bin/erase", photos=[binned])
    assert binned not in SCENE.index().indexed()


def test_a_lost_file_is_tried_once_and_the_rest_still_teach(member, photos):
    files.delete_files(Photo.objects.get(pk=photos["rocket6.jpg"]).key)
    for _ in range(2):
        found = settled(member, photos["cat2.jpg"])
        assert (found["results"][0]["tag"], found["pending"], "missing" in found["notice"]) == ("quorvex", False, True)
    assert Job.objects.filter(kind=extras.KIND, subject=photos["rocket6.jpg"]).count() == 1


def test_too_few_labelled_photos_leave_peoples_tags_on_show(member):
    member.answer(photo := member.upload("cat"), "pet")
    found = member.get(f"/api/v1/photos/{photo}?method=cmrm").json()
    assert ([each["tag"] for each in found["tags"]], "at least 5 labelled photos" in found["error"]) == (["pet"], True)
