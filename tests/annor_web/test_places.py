import pytest

from annor_web.jobs import runner
from annor_web.jobs.models import Job
from annor_web.library import files
from annor_web.library.models import Photo
from annor_web.tagging import extras, knowledge
from annor_web.tagging import reindex as reindexing
from annor_web.tagging.places import places_of
from indexing.networks.dino import shared_dino
from tests.photos import encode
from tests.scenes import LEFT, RIGHT, overlap, regions_of, scene, scene_file

pytestmark = pytest.mark.usefixtures("dino")
METHODS = ("auto", "annor-lg", "annor-lg-paper")
TAUGHT, ASKED = (("zork", LEFT), ("blip", RIGHT)), (("zork", RIGHT), ("blip", LEFT))


def upload(client, things, ground="grass", **fields):
    photo = client.send(scene_file(*things, ground=ground), **fields).json()["id"]
    runner.drain()
    return photo


def draw(client, photo, *things):
    assert client.call("put", f"/photos/{photo}/regions", regions=regions_of(*things)).status_code == 200


def answer(client, photo):
    return client.get(f"/api/v1/photos/{photo}/places").json()


def places(client, photo):
    return {each["tag"]: each for each in answer(client, photo)["results"]}


@pytest.fixture
def pair(member):
    """A photo with a region of "zork", and another that has the tag."""
    taught, asked = upload(member, TAUGHT, "gravel"), upload(member, ASKED)
    draw(member, taught, TAUGHT[0])
    member.answer(asked, "zork")
    return taught, asked


def test_each_change_of_a_region_shows_in_the_next_answer(member, pair):
    taught, asked = pair
    assert overlap(places(member, asked)["zork"]["geometry"], RIGHT) > 0.7
    own = places(member, taught)["zork"]
    assert (own["drawn"], overlap(own["geometry"], LEFT)) == (True, 1)

    draw(member, taught, ("zork", RIGHT))
    assert overlap(places(member, asked)["zork"]["geometry"], LEFT) > 0.6
    member.answer(taught, "zork", False)
    assert not places(member, asked)
    member.delete(f"/api/v1/photos/{taught}/tags/zork")
    assert "zork" in places(member, asked)
    draw(member, taught)
    assert not places(member, asked)


def test_private_regions_leave_anothers_answers_identical(member, other, admin, shared):
    shared({"rocket": "sky"})
    taught, asked = upload(admin, TAUGHT, "gravel", dataset="shared"), upload(admin, ASKED, dataset="shared")
    draw(admin, taught, *TAUGHT)
    admin.answer(asked, "zork")

    def answers(client):
        return [answer(client, asked), *(client.get(f"/api/v1/photos/{asked}?method={m}").json() for m in METHODS)]

    before = answers(other)
    assert overlap(places(other, asked)["zork"]["geometry"], RIGHT) > 0.7
    draw(member, upload(member, ASKED, "brick"), ("zork", LEFT), ("blip", RIGHT))
    assert answer(member, asked) != before[0]
    assert answers(other) == before


def test_places_of_owes_nothing_to_the_photos_own_regions_or_to_its_twins(member, admin, shared, pair):
    shared({"rocket": "sky"})
    photo = Photo.objects.get(pk=upload(member, ASKED, "brick"))
    before = places_of(photo, ["zork", "sunshine"], member.user.pk)
    assert before.keys() == {"zork"}
    draw(member, photo.pk, ("zork", LEFT), ("sunshine", RIGHT))
    assert places_of(photo, ["zork", "sunshine"], member.user.pk) == before
    draw(admin, upload(admin, ASKED, "brick", dataset="shared"), ("sunshine", RIGHT))
    assert not places_of(photo, ["sunshine"], member.user.pk)
    assert not places_of(photo, ["zork"], None)


@pytest.mark.parametrize(("part", "indexed"), [((0, 0, 400, 300), False), ((20, 10, 390, 290), True)])
def test_places_of_owes_nothing_to_a_resized_or_cropped_copy(member, part, indexed):
    photo = Photo.objects.get(pk=upload(member, ASKED, "brick"))
    copy = member.send(encode(scene(*ASKED, ground="brick").resize((300, 225), box=part))).json()["id"]
    runner.drain() if indexed else Job.objects.all().delete()
    draw(member, copy, ("zork", (165, 15, 285, 135)))
    assert places_of(photo, ["zork"], member.user.pk) == {}


def test_a_twins_answer_does_not_weigh_the_photos_words(member, admin, shared, pair, monkeypatch):
    shared({"rocket": "sky"})
    photo = Photo.objects.get(pk=upload(member, ASKED, "brick"))
    twin = upload(admin, ASKED, "brick", dataset="shared")
    monkeypatch.setattr("annor_web.tagging.places._predict", lambda view, scores, *rest: scores)
    admin.answer(twin, "zork", False)
    refused = places_of(photo, ["zork"], member.user.pk)
    draw(admin, twin, ASKED[0])
    assert places_of(photo, ["zork"], member.user.pk) == refused


def test_other_requests_for_tags_need_not_wait_while_outlines_are_traced(member, pair, monkeypatch):
    held = []
    monkeypatch.setattr("annor_web.tagging.places.trace", lambda *given: held.append(knowledge._lock.locked()) or {})
    answer(member, pair[1])
    assert held == [False]


def test_tagging_without_regions_makes_no_patches(member, shared):
    shared({"cat": "pet", "coffee": "drink"})
    assert "pet" in member.tags(member.upload("cat", 1))
    assert not Job.objects.filter(kind=extras.KIND).exists()


def test_patches_follow_a_reindex_and_a_deletion(member, pair):
    upload(member, (), "brick")
    before = answer(member, pair[1])
    assert reindexing.rebuild().switched
    assert extras.PATCHES.index().indexed() == set(pair)
    assert answer(member, pair[1]) == before
    member.delete(f"/api/v1/photos/{pair[0]}")
    assert not places(member, pair[1])
    member.delete("/api/v1/bin")
    runner.drain()
    assert extras.PATCHES.index().indexed() == {pair[1]}


def test_a_request_leaves_most_photos_to_the_workers(member, pair, monkeypatch):
    monkeypatch.setattr(extras, "AT_ONCE", 0)
    draw(member, upload(member, TAUGHT, "brick"), TAUGHT[0])
    assert "still being read" in member.photo(pair[1])["notice"]
    assert answer(member, pair[1])["pending"]
    runner.drain()
    assert (answer(member, pair[1])["pending"], member.photo(pair[1])["notice"]) == (False, "")


def test_a_teacher_whose_file_is_lost_is_named_once_and_the_rest_still_teach(member, pair):
    lost = upload(member, TAUGHT, "brick")
    draw(member, lost, TAUGHT[0])
    files.delete_files(Photo.objects.get(pk=lost).key)
    for _ in range(2):
        found = answer(member, pair[1])
        assert (len(found["results"]), found["pending"], "missing" in found["notice"]) == (1, False, True)
    assert Job.objects.filter(kind=extras.KIND, subject=lost).count() == 1


def test_without_the_weights_tags_still_come_and_only_admins_see_the_cause(member, admin, monkeypatch, tmp_path):
    taught, asked = upload(member, TAUGHT, "gravel"), upload(member, ASKED)
    member.answer(asked, "zork")  # The word is embedded while the tagger's weights can still be found.
    draw(member, taught, TAUGHT[0])
    monkeypatch.setattr(shared_dino(), "is_compiled", lambda: False)
    monkeypatch.setenv("ANNOR_WEIGHTS", str(tmp_path))
    member.photo(asked)
    runner.drain()
    photo = member.photo(asked)
    assert (photo["error"], len(photo["tags"]) > 1) == ("", True)
    for notice in (photo["notice"], answer(member, asked)["notice"]):
        assert ("not installed" in notice, str(tmp_path) in notice) == (True, False)
    assert str(tmp_path) in admin.get("/jobs").text
