import pytest
from PIL import Image

from annor_web.jobs import runner
from annor_web.search import finding
from tests.photos import encode, image
from tests.shapes import region

TOP, BOTTOM = (0, 0, 224, 112), (0, 112, 224, 224)
WORDS = {"cat": "pet", "coffee": "drink", "rocket": "launch"}


@pytest.fixture
def stack(member):
    """Uploads one subject above another, with both tags."""

    def upload(top, bottom, drawn=False):
        picture = Image.new("RGB", (224, 224))
        for subject, place in ((top, TOP), (bottom, BOTTOM)):
            picture.paste(image(subject).resize((224, 112)), place)
        photo = member.send(encode(picture)).json()["id"]
        runner.drain()
        for subject in (top, bottom):
            member.answer(photo, WORDS[subject])
        if drawn:
            regions = [region(WORDS[top], TOP), region(WORDS[bottom], BOTTOM)]
            assert member.call("put", f"/photos/{photo}/regions", regions=regions).status_code == 200
        return photo

    return upload


def hits(person, query):
    found = person.get("/api/v1/search", {"q": query}).json()
    return {hit["id"]: hit["why"][-1]["by"] for hit in found["results"]}


def test_peoples_regions_settle_a_relation(member, other, stack):
    over, under = stack("cat", "coffee", drawn=True), stack("coffee", "cat", drawn=True)
    assert hits(member, "pet above drink") == hits(member, "A drink below the pets") == {over: "regions"}
    assert hits(member, "pet below drink") == {under: "regions"}
    assert hits(member, "pet touching drink").keys() == hits(member, "pet aligned with drink").keys() == {over, under}
    assert hits(member, "pet beside drink") == hits(other, "pet above drink") == {}

    related = {(each["tag"], each["other"]): each for each in member.results(f"/photos/{over}/relations")}
    assert related["pet", "drink"]["relations"] == ["adjacent", "x-aligned", "above"]
    assert (related["drink", "pet"]["relations"][-1], related["drink", "pet"]["drawn"]) == ("below", True)


def test_without_regions_the_places_are_predicted_from_keywords(member, stack):
    photos = {(top, bottom): stack(top, bottom) for top in WORDS for bottom in WORDS if top != bottom}
    member.answer(member.upload("rocket"), "launch")
    assert member.get("/api/v1/search", {"q": "pet above drink"}).json()["notice"] == finding.UNCHECKED
    runner.drain()
    assert hits(member, "pet above drink") == {photos["cat", "coffee"]: "layout"}
    assert hits(member, "pet below drink") == {photos["coffee", "cat"]: "layout"}
    related = {
        (each["tag"], each["other"]): each for each in member.results(f"/photos/{photos['cat', 'coffee']}/relations")
    }
    assert (related["pet", "drink"]["relations"][-1], related["pet", "drink"]["drawn"]) == ("above", False)


def test_an_export_waits_for_the_places_that_a_search_would(member, stack):
    photos = {(top, bottom): stack(top, bottom) for top in WORDS for bottom in WORDS if top != bottom}
    member.answer(member.upload("rocket"), "launch")
    assert finding.photo_ids(member.user, "q=pet+above+drink") == [photos["cat", "coffee"]]


def test_a_relation_that_cannot_be_checked_is_a_description(member):
    cup = member.upload("coffee")
    member.upload("cat")
    assert hits(member, "a cup of coffee beside a spoon") == {cup: "description"}
    for word in ("coffee cup", "spoon"):  # They are never apart, so neither can be placed.
        member.answer(cup, word)
    assert hits(member, "coffee cup beside a spoon") == {cup: "description"}
