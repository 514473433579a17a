import io

import pytest
from PIL import ImageFilter

from annor_web.jobs import runner
from annor_web.jobs.models import Job
from annor_web.library.changes import announce
from annor_web.library.models import Photo
from annotation.methods import METHODS
from tests.photos import encode, image, jpeg

KEYWORDS = {"cat": "quorvex", "coffee": "drink", "rocket": "launch", "motorcycle": "engine"}


def suggested(person, photo, method):
    found = person.get(f"/api/v1/photos/{photo}?method={method}").json()
    return found["tags"] + found["maybe"]


@pytest.mark.parametrize("method", [method for method in METHODS if method.startswith("annor")])
def test_each_method_names_its_evidence_and_the_part_of_the_photo(member, shared, method):
    photos = shared(KEYWORDS, shots=(2, 4))
    best = suggested(member, member.upload("cat"), method)[0]
    assert best["tag"] == "quorvex"
    assert best["evidence"][0]["photo"] in (photos["cat2.jpg"], photos["cat4.jpg"])
    corners = [point for polygon in best["geometry"]["coordinates"] for point in polygon[0]]
    assert all(0 <= x <= 451 and 0 <= y <= 300 for x, y in corners)
    assert max(x for x, _ in corners) > 1


def test_private_labels_and_captions_count_at_once_and_for_their_owner_alone(member, other, shared):
    shared(KEYWORDS | {"cat": "crane"}, shots=(2, 4))
    example, mine, theirs = member.upload("cat", 3), member.upload("cat", 1), other.upload("cat", 1)
    methods = ("annor-lg", "annor-lg-paper", "disa", "disa-mpeg7", "cmrm-modified", "jec-lasso")

    def answers(person, photo):
        return {each: person.results(f"/photos/{photo}/suggestions?method={each}&top=20") for each in methods}

    answers(other, theirs)
    runner.drain()
    before = answers(other, theirs)
    for word in ("hoist", "winch", "crane"):  # In this company a crane is a machine.
        member.answer(example, word)
    announce(Photo.objects.get(pk=example), caption="A derrick.")
    found = {method: {each["tag"] for each in tags} for method, tags in answers(member, mine).items()}
    assert [method for method in methods if "hoist" not in found[method]] == []
    assert "derrick" in found["disa"] & found["disa-mpeg7"]
    assert all(before.values())
    assert answers(other, theirs) == before


def test_an_unknown_method_is_refused_before_anything_is_stored(member):
    photo = member.upload("cat")
    assert member.answer(photo, "pet?method=magic").status_code == 400
    assert "pet" not in member.tags(photo)


def test_a_method_whose_index_is_incomplete_says_so(member):
    photo, example = member.upload("cat"), member.send(jpeg("cat", 2)).json()["id"]
    member.answer(example, "quorvex")
    runner.run(Job.objects.get(kind="embed", subject=example).pk)

    def notices():
        paths = (f"{photo}", f"{photo}?method=annor-lg", f"{example}?method=annor-lg", f"{photo}/copies")
        return [bool(member.get(f"/api/v1/photos/{path}").json()["notice"]) for path in paths]

    assert notices() == [False, True, True, True]
    runner.drain()
    assert notices() == [False] * 4


def copies(person, photo):
    return [hit["id"] for hit in person.get(f"/api/v1/photos/{photo}/copies").json()["results"]]


def test_copies_are_found_among_ones_own_and_the_shared_photos_only(member, other, shared):
    original = shared(KEYWORDS)["coffee0.jpg"]
    crop = member.send(encode(image("coffee").crop((100, 60, 520, 340)))).json()["id"]
    blurred = other.send(encode(image("coffee").filter(ImageFilter.GaussianBlur(2)))).json()["id"]
    lone = member.upload("astronaut")
    assert (copies(member, original), copies(other, original)) == ([crop], [blurred])
    assert (copies(member, crop), copies(member, lone)) == ([original], [])

    (hit,) = member.get(f"/api/v1/photos/{crop}/copies").json()["results"]
    xs, ys = zip(*hit["overlap"]["coordinates"][0], strict=True)
    assert (min(xs), min(ys), max(xs), max(ys)) == pytest.approx((100, 60, 520, 340), abs=5)
    member.delete(f"/api/v1/photos/{crop}")
    assert copies(member, original) == []


def test_copies_of_a_file_that_is_not_stored(member, shared):
    shared(KEYWORDS)

    def search(data):
        return member.post("/api/v1/search/copies", {"file": io.BytesIO(data)})

    assert [hit["file"] for hit in search(encode(image("coffee").rotate(30))).json()["results"]] == ["coffee0.jpg"]
    assert (search(b"junk").status_code, len(member.get("/api/v1/photos").json()["results"])) == (400, 4)
