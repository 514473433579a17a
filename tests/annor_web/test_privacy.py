import re

import pytest
from django.apps import apps
from rest_framework.test import APIClient

from annor_web.labelling import models as labelling
from annor_web.library.models import Label, Photo
from tests.annor_web.routes import routes
from tests.photos import jpeg
from tests.shapes import region

SECRET = "quorvex"
OPEN = {"/login", "/logout", "/healthz", "/readyz", "/join/x", "/api/v1/schema", "/api/v1/docs", "/work/join/x"}
BODY = {"present": False, "regions": [], "reason": "x", "note": "x", "draft": {}, "version": 1, "paused": True}
STORED = [Photo, Label, *apps.get_app_config("labelling").get_models()]


@pytest.fixture
def private(member):
    photo = member.send(jpeg("cat"), f"{SECRET}.jpg").json()["id"]
    member.call("put", f"/photos/{photo}/regions", regions=[region(SECRET)])
    member.answer(member.upload("cat", 1), "cat", False)
    return Photo.objects.get(pk=photo)


@pytest.fixture
def private_work(admin, crowd):
    """A campaign on the admin's private photos, with a submission and a draft. Gives its records' ids by route."""
    for shot in range(2):
        admin.answer(admin.send(jpeg("coffee", shot), f"{SECRET}.jpg").json()["id"], SECRET)
    settings = {"name": SECRET, "instructions": SECRET, "dataset": "admin’s uploads", "workers": ["worker 0"]}
    campaign = admin.call("post", "/campaigns", workers_per_photo=1, **settings).json()["id"]
    link = admin.call("post", f"/campaigns/{campaign}/links").json()["id"]
    crowd[0].label(campaign, region(SECRET))
    assignment = labelling.Assignment.objects.get(pk=crowd[0].take(campaign)["id"])
    crowd[0].call("put", f"/assignments/{assignment.pk}/draft", draft={"added": [SECRET]}, version=0)
    ids = {"links": link, "workers": assignment.participant_id, "campaigns": campaign, "work": campaign}
    return ids | {"assignments": assignment.pk, "tasks": assignment.task_id}


def every_address(photo, work):
    """Every route there is, aimed at a private record of its kind, so that a new route is covered unasked."""
    ids = work | {"datasets": photo.dataset_id}
    for route in routes():
        path = re.sub(r"(\w+)/(\(\?P<\w+>.*?\)|<int:pk>)", lambda m: f"{m[1]}/{ids.get(m[1], photo.pk)}", route)
        path = re.sub(r"<.*?>", "x", path)
        if path != "/logout":
            for query in ("", f"?id={photo.pk}&q={SECRET[:2]}", f"?dataset={photo.dataset.name}"):
                yield path, query


@pytest.mark.parametrize("who", ["other", "worker", "nobody"])
def test_no_route_reaches_anothers_private_photo_or_words(request, private, private_work, who):
    client = APIClient() if who == "nobody" else request.getfixturevalue(who)
    before = [list(model.objects.values()) for model in STORED]
    for path, query in every_address(private, private_work):
        for method in ("get", "head", "options", "post", "put", "patch", "delete"):
            body = {} if method in ("get", "head") else {"data": BODY, "format": "json"}
            response = getattr(client, method)(path + query, **body)
            where = f"{method} {path}{query}"
            assert response.status_code < 500, where
            assert SECRET.encode() not in response.getvalue() + response.serialize_headers(), where
            assert "member’s uploads".encode() not in response.getvalue(), where
            assert not response.get("Content-Type", "").startswith("image/"), where
            if who == "nobody" and path not in OPEN:
                assert response.status_code in (302, 401), where
    assert [list(model.objects.values()) for model in STORED] == before


def test_a_private_photo_looks_like_one_that_does_not_exist(private, other):
    answers = [other.get(f"/api/v1/photos/{pk}") for pk in (private.pk, 99_999)]
    assert {(each.status_code, each.content) for each in answers} == {(404, b'{"detail":"Not found."}')}


def test_the_same_bytes_from_two_members_are_two_photos(private, other):
    response = other.send(jpeg("cat"))
    assert (response.status_code, response.json()["duplicate"]) == (201, False)


@pytest.mark.parametrize("who", ["other", "admin"])
def test_private_labels_leave_anothers_answers_identical(request, member, shared, who):
    client = request.getfixturevalue(who)
    imported = shared({"cat": "pet", "coffee": "drink"}, shots=(3, 4))
    photos = [client.upload("cat", 2), *(imported[name] for name in sorted(imported))]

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


def test_a_campaign_cannot_show_another_members_private_photos(private, admin):
    response = admin.call("post", "/campaigns", name="x", dataset=private.dataset.name)
    assert (response.status_code, labelling.Campaign.objects.count()) == (403, 0)


def test_workers_on_one_photo_are_blind_to_each_other(launch, crowd):
    campaign = launch(crowd, workers_per_photo=3, add_words=True)
    first = crowd[0].label(campaign, region(SECRET))
    second = crowd[1].take(campaign)
    crowd[1].call("put", f"/assignments/{second['id']}/draft", draft={"added": [SECRET]}, version=0)
    assert SECRET not in str(crowd[2].take(campaign))
    for theirs in (first, second):
        assert crowd[2].get(f"/api/v1/assignments/{theirs['id']}").status_code == 404
        assert crowd[2].submit(theirs).status_code == 404


def test_private_words_are_not_suggested_to_workers(admin, worker, shared, launch):
    shared({"cat": ""})
    for shot in (1, 2):
        admin.answer(admin.upload("cat", shot), SECRET)
    words = worker.take(launch([worker], dataset="shared", word_source="suggested"))["tags"]
    assert "cat" in words
    assert SECRET not in words
