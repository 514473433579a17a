import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annor_web.jobs import queue, runner
from annor_web.labelling.models import Campaign
from annor_web.library.models import Dataset, Photo, WordRule
from annor_web.tagging.knowledge import current_labels
from tests.photos import jpeg
from tests.shapes import region


def create(person, name, **more):
    return person.call("post", "/datasets", name=name, **more).json()["id"]


@pytest.mark.parametrize("name", ["", "  ", "x" * 101, "a\x1b[0m", "TAKEN", None, ["a"]])
def test_a_bad_name_is_refused(member, name):
    create(member, "taken")
    for method, path in (("post", "/datasets"), ("patch", f"/datasets/{create(member, 'other')}")):
        assert member.call(method, path, name=name).status_code == 400
    assert set(member.datasets()) == {"taken", "other"}


def test_members_manage_their_own_datasets_and_cannot_share(member, admin):
    own, public = create(member, "mine"), create(admin, "public", shared=True)
    member.patch(f"/api/v1/datasets/{own}", {"name": " <b>Trips</b>  2024 "})
    assert [member.datasets()["<b>Trips</b> 2024"][key] for key in ("owner", "teaches")] == ["member", True]
    assert "<b>Trips" not in member.get(f"/datasets/{own}").text
    refused = [
        member.call("post", "/datasets", name="x", shared=True),
        member.call("patch", f"/datasets/{own}", shared=True),
        member.call("patch", f"/datasets/{public}", teaches=False),
        member.call("post", f"/datasets/{own}/move", to=public),
        member.call("post", f"/datasets/{public}/move", to=own),
        member.call("post", f"/datasets/{public}/photos", photos=[1]),
    ]
    assert {response.status_code for response in refused} == {403}


def test_a_members_dataset_does_not_take_an_admins_upload_by_its_name(member, admin):
    create(member, "trips")
    public = create(admin, "trips", shared=True)
    assert Photo.objects.get(pk=admin.send(jpeg("cat"), dataset="trips").json()["id"]).dataset_id == public


def test_datasets_of_one_name_can_each_be_opened_searched_and_added_to(admin, member, other):
    ids = [create(admin, "trips"), create(admin, "trips", shared=True), create(member, "trips")]
    photos = [admin.send(jpeg("cat"), dataset=f"id:{pk}").json()["id"] for pk in ids]
    for pk, photo in zip(ids, photos, strict=True):
        link = re.search(r'href="/(\?dataset=[^"]*)"', admin.get(f"/datasets/{pk}").text)[1]
        assert admin.get(f"/{link}").context["chosen"].pk == pk
        assert [each["id"] for path in ("photos", "search") for each in admin.results(f"/{path}{link}")] == [photo] * 2
        assert f'href="{link}"' in admin.get("/").text
        assert f'href="/{link}#{photo}"' in admin.get(f"/photos/{photo}?dataset").text
    for path in ("/search", "/export", "/campaigns/new"):
        assert f'value="id:{ids[1]}"' in admin.get(path).text
    assert "trips (private to member)" in admin.get("/search").text
    admin.call("post", "/campaigns", name="x", dataset=f"id:{ids[1]}")
    assert (Campaign.objects.get().dataset_id, other.get(f"/?dataset=id:{ids[2]}").status_code) == (ids[1], 404)


def test_sharing_a_members_dataset_must_be_confirmed_and_can_be_taken_back(admin, member, other):
    photo, deleted, theirs = member.upload("cat"), member.upload("coffee"), other.upload("cat", 1)
    member.answer(photo, "quorvex")
    member.call("delete", f"/photos/{deleted}")
    path = f"/datasets/{member.datasets()['member’s uploads']['id']}"
    refusal = admin.call("patch", path, shared=True)
    assert (refusal.status_code, "private to member" in refusal.json()["detail"]) == (409, True)
    assert "quorvex" not in other.tags(theirs)

    assert admin.call("patch", path, shared=True, name="cats", confirm=True).json()["owner"] is None
    assert "quorvex" in other.tags(theirs)
    assert (admin.results("/bin"), [each["id"] for each in member.results("/bin")]) == ([], [deleted])
    admin.call("patch", path, teaches=False)
    assert "quorvex" not in other.tags(theirs)

    campaign = admin.call("post", "/campaigns", name="x", dataset="cats", workers=["other"]).json()["id"]
    assert admin.call("patch", path, shared=False, teaches=True).json()["owner"] == "member"
    assert (other.take(campaign), other.get(f"/api/v1/photos/{photo}").status_code) == (None, 404)
    assert admin.call("post", f"/campaigns/{campaign}/photos").status_code == 403
    assert "quorvex" not in other.tags(theirs)


def test_moving_a_members_photos_must_be_confirmed(admin, member, other):
    photo, public = member.send(jpeg("cat")).json()["id"], create(admin, "public", shared=True)
    member.answer(photo, "kitty")
    WordRule.objects.create(word="kitty", means="cat")
    source = member.datasets()["member’s uploads"]["id"]
    assert admin.call("post", f"/datasets/{source}/move", to=public).status_code == 409
    assert admin.call("post", f"/datasets/{create(admin, 'own')}/photos", photos=[photo]).status_code == 409
    assert other.call("post", f"/datasets/{create(other, 'own')}/photos", photos=[photo]).json()["moved"] == 0

    assert admin.call("post", f"/datasets/{public}/photos", photos=[photo], confirm=True).json()["moved"] == 1
    assert (other.said(photo), [each["tag"] for each in other.results("/words")]) == ({"cat": True}, ["cat"])


def test_a_photo_whose_bytes_are_there_already_is_merged(member, settings):
    target = create(member, "best")
    there, coming = member.upload("cat", dataset="best"), member.send(jpeg("cat"), "again.jpg").json()["id"]
    member.answer(there, "pet")
    member.call("put", f"/photos/{coming}/regions", regions=[region("whiskers")])
    outcome = member.call("post", f"/datasets/{target}/photos", photos=[coming, there]).json()
    runner.drain()
    assert (outcome, member.said(there)) == (
        {"moved": 0, "merged": 1, "incomplete": 0},
        {"pet": True, "whiskers": True},
    )
    assert (member.photo(there)["other_names"], len(member.regions(there))) == (["again.jpg"], 1)
    assert (Photo.with_bin.count(), len(list(settings.MEDIA_ROOT.glob("originals/*/*")))) == (1, 1)


@pytest.mark.parametrize("in_place", [False, True])
def test_a_merge_keeps_the_original_that_annor_holds(member, settings, tmp_path, in_place):
    target, there = create(member, "best"), member.send(jpeg("cat"), dataset="best").json()["id"]
    next(settings.MEDIA_ROOT.glob("originals/*/*")).unlink()
    (path := tmp_path / "cat.jpg").write_bytes(jpeg("cat"))
    Photo.objects.update(path=str(path) if in_place else "")
    member.call("post", f"/datasets/{target}/photos", photos=[member.send(jpeg("cat")).json()["id"]])
    runner.drain()
    path.unlink()
    assert member.get(f"/api/v1/photos/{there}/original").getvalue() == jpeg("cat")
    assert len(list(settings.MEDIA_ROOT.glob("*/*/*"))) == 2


@pytest.mark.parametrize("path", ["", "/gone/cat.jpg"])
def test_uploading_a_photo_again_puts_its_lost_original_back(member, settings, path):
    photo = member.send(jpeg("cat")).json()["id"]
    next(settings.MEDIA_ROOT.glob("originals/*/*")).unlink()
    Photo.objects.update(path=path)
    assert member.upload("cat") == photo
    assert member.get(f"/api/v1/photos/{photo}/original").getvalue() == jpeg("cat")


def test_restoring_a_photo_whose_bytes_have_moved_in_merges_them(member):
    target = create(member, "best")
    first, second = (member.send(jpeg("cat"), **where).json()["id"] for where in ({"dataset": "best"}, {}))
    member.answer(first, "pet")
    member.call("delete", f"/photos/{first}")
    member.call("post", f"/datasets/{target}/photos", photos=[second])
    member.call("post", "/bin/restore", photos=[first])
    assert (member.said(second), member.datasets()["best"]["photos"], member.results("/bin")) == ({"pet": True}, 1, [])


@pytest.mark.parametrize(
    ("source_is_private", "theirs", "noes", "incomplete"),
    [
        (False, [], ["cow", "fox"], 0),
        (False, ["fox"], ["fox"], 0),
        (False, ["fox", "owl"], [], 1),
        (True, [], [], 1),
    ],
)
def test_a_move_invents_no_no(admin, herd, source_is_private, theirs, noes, incomplete):
    (photo,) = herd(1)
    Photo.objects.update(covered=True)
    Dataset.objects.update(exhaustive=["cow", "fox"], owner=admin.user if source_is_private else None)
    target = Dataset.objects.create(name="target", exhaustive=theirs)
    job = admin.call("post", f"/datasets/{photo.dataset_id}/move", to=target.pk).json()
    assert (Photo.objects.get().exhaustive, job["result"]["incomplete"]) == (noes, incomplete)


def test_a_move_invents_no_no_in_memory_either(admin, herd):
    stays, comes = herd(2)
    source = Dataset.objects.create(name="source", exhaustive=["fox"])
    Photo.objects.filter(pk=comes.pk).update(dataset=source)
    Photo.objects.update(covered=True)
    admin.get("/api/v1/words")
    admin.call("post", f"/datasets/{source.pk}/move", to=stays.dataset_id)
    with current_labels(None) as known:
        assert [known[0].says(photo.pk, "fox") for photo in (stays, comes)] == [None, False]


def test_a_campaign_follows_a_photo_only_where_workers_may_see_it(admin, launch, crowd):
    campaign = launch(crowd, workers_per_photo=3)
    photo, public, own = Photo.objects.get().pk, create(admin, "public", shared=True), create(admin, "own")
    for worker, target, offered in zip(crowd, (public, own, public), (True, False, True), strict=True):
        admin.call("post", f"/datasets/{target}/photos", photos=[photo])
        assert bool(worker.take(campaign)) == offered


def test_a_large_move_is_a_job_that_stops_if_the_target_is_shared_meanwhile(admin, herd):
    source, target = herd(runner.SMALL + 1)[0].dataset_id, create(admin, "own")
    response = admin.call("post", f"/datasets/{source}/move", to=target)
    admin.call("patch", f"/datasets/{target}", shared=True)
    runner.drain()
    assert (response.status_code, admin.call("get", f"/jobs/{response.json()['id']}").json()["state"]) == (
        202,
        "failed",
    )
    admin.call("post", f"/datasets/{source}/move", to=target)
    runner.drain()
    assert [admin.datasets()[name]["photos"] for name in ("herd", "own")] == [0, runner.SMALL + 1]


def test_no_admin_pages_queries_grow_with_its_rows(admin, member, herd):
    def queries(round_):
        for number in range(1 + 3 * round_):
            kept, binned = (create(member, f"{round_} {number} {which}") for which in "ab")
            member.call("delete", f"/datasets/{binned}")
            admin.call("delete", f"/datasets/{create(admin, 'binned')}")
            admin.call("post", "/bin", photos=[herd(2)[0].pk])
            admin.call("post", "/invitations", user="member")
            queue.enqueue("reindex", kept)
        found = []
        for path in ("/", "/datasets", f"/datasets/{kept}", "/bin", "/words", "/jobs", "/people", "/api/v1/jobs"):
            admin.get(path)  # It reads what has changed.
            with CaptureQueriesContext(connection) as captured:
                assert admin.get(path).status_code == 200
            found.append(len(captured))
        return found

    assert queries(0) == queries(1)
