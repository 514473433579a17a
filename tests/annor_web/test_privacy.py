import re

import pytest
from django.urls import URLResolver, get_resolver
from rest_framework.test import APIClient

from annor_web.library.models import Label, Photo
from tests.photos import jpeg

SECRET = "quorvex"
OPEN = {"/login", "/logout", "/healthz", "/join/x", "/api/v1/schema", "/api/v1/docs"}


@pytest.fixture
def private(member):
    photo = member.send(jpeg("cat"), f"{SECRET}.jpg").json()["id"]
    member.answer(photo, SECRET)
    member.answer(member.upload("cat", 1), "cat", False)
    return Photo.objects.get(pk=photo)


def routes(patterns=None, prefix="/"):
    for each in patterns or get_resolver().url_patterns:
        path = prefix + str(each.pattern).strip("^$")
        yield from routes(each.url_patterns, path) if isinstance(each, URLResolver) else [path]


def every_address(photo):
    """Every route there is, aimed at a photo or its dataset, so that a new route is covered unasked."""
    for route in routes():
        path = re.sub(r"\(\?P<pk>.*?\)|<int:pk>", str(photo.dataset_id if "datasets" in route else photo.pk), route)
        path = re.sub(r"<.*?>", "x", path)
        if path != "/logout":
            for query in ("", f"?id={photo.pk}&q={SECRET[:2]}", f"?dataset={photo.dataset.name}"):
                yield path, query


@pytest.mark.parametrize("who", ["other", "worker", "nobody"])
def test_no_route_reaches_anothers_private_photo_or_words(request, private, who):
    client = APIClient() if who == "nobody" else request.getfixturevalue(who)
    before = list(Photo.objects.values()), list(Label.objects.values())
    for path, query in every_address(private):
        for method in ("get", "head", "options", "post", "put", "patch", "delete"):
            body = {} if method in ("get", "head") else {"data": {"present": False}, "format": "json"}
            response = getattr(client, method)(path + query, **body)
            where = f"{method} {path}{query}"
            assert response.status_code < 500, where
            assert SECRET.encode() not in response.getvalue() + response.serialize_headers(), where
            assert "member’s uploads".encode() not in response.getvalue(), where
            assert not response.get("Content-Type", "").startswith("image/"), where
            if who == "nobody" and path not in OPEN:
                assert response.status_code in (302, 401), where
    assert (list(Photo.objects.values()), list(Label.objects.values())) == before


def test_a_private_photo_looks_like_one_that_does_not_exist(private, other):
    answers = [other.get(f"/api/v1/photos/{pk}") for pk in (private.pk, 99_999)]
    assert {(each.status_code, each.content) for each in answers} == {(404, b'{"detail":"Not found."}')}


def test_the_same_bytes_from_two_members_are_two_photos(private, other):
    response = other.send(jpeg("cat"))
    assert (response.status_code, response.json()["duplicate"]) == (201, False)


@pytest.mark.parametrize("who", ["other", "admin"])
def test_private_labels_leave_anothers_answers_identical(request, member, shared, who):
    client = request.getfixturevalue(who)
    photos = [client.upload("cat", 2), *shared({"cat": "pet", "coffee": "drink"}, shots=(3, 4)).values()]

    def answers():
        lists = [client.get(f"/api/v1/{path}").json() for path in ("words", "words?q=q", "status", "photos")]
        return lists + [client.photo(photo) for photo in photos]

    before = answers()
    for shot in range(3):
        photo = member.upload("cat", shot)
        for word, present in ((SECRET, True), ("pet", False), ("drink", True)):
            member.answer(photo, word, present)
    assert SECRET in member.tags(member.upload("cat", 5))
    assert answers() == before


def test_a_worker_cannot_see_shared_photos_either(worker, shared):
    photo = shared({"cat": "pet"})["cat0.jpg"]
    statuses = [worker.get(path).status_code for path in (f"/photos/{photo}", f"/api/v1/photos/{photo}/preview")]
    assert statuses == [404, 403]


def test_responses_are_not_for_shared_caches(private, member):
    for path in ("/", f"/api/v1/photos/{private.pk}", f"/api/v1/photos/{private.pk}/thumbnail"):
        assert member.get(path)["Cache-Control"].startswith("private")
