import random

import pytest

from annor_web.exchange.importing.photos import import_photos
from annor_web.jobs import queue, runner
from annor_web.jobs.models import Job
from annor_web.labelling.models import Region
from annor_web.library import changes, counts, erasure, removal
from annor_web.library.models import Dataset, Label, Photo
from annor_web.tagging import drift
from annor_web.tagging.parts import PARTS
from annor_web.tagging.taggers import tagger
from annotation.formats.registry import read_collection
from indexing.errors import AnnorError
from tests.photos import jpeg, write_folder
from tests.shapes import region


def test_a_binned_photo_is_nowhere_and_comes_back_whole(member):
    kept = member.upload("cat")

    def seen():
        paths = ("photos", "datasets", "words?q=quor", "status", f"photos/{kept}/copies", f"photos/{kept}")
        return [member.get(f"/api/v1/{path}").json() for path in (*paths, f"photos/{kept}?method=annor-lg")]

    without = seen()
    photo = member.upload("cat", 2)
    member.call("put", f"/photos/{photo}/regions", regions=[region("quorvex")])
    whole = seen(), member.regions(photo)
    assert member.call("post", "/bin", photos=[photo, 99_999]).json() == {"photos": [photo]}
    assert seen() == without
    for part in ("", "/thumbnail", "/preview", "/original", "/regions", "/copies"):
        assert member.get(f"/api/v1/photos/{photo}{part}").status_code == 404
    assert member.get(member.results("/bin")[0]["thumbnail"])["Content-Type"] == "image/jpeg"

    drift.mend()
    assert member.call("post", "/bin/restore", photos=[photo]).json()["photos"] == [photo]
    assert ((seen(), member.regions(photo)), member.results("/bin")) == (whole, [])


def test_a_binned_dataset_frees_its_name_and_its_queue(member):
    ready, waiting = member.upload("cat"), member.send(jpeg("coffee")).json()["id"]
    member.answer(ready, "quorvex")
    (dataset,) = member.datasets().values()
    member.call("delete", f"/datasets/{dataset['id']}")
    assert (runner.next_job(), member.results("/photos"), member.results("/words?q=quor")) == (None, [], [])
    assert [each["photos"] for each in member.results("/bin/datasets")] == [2]

    assert member.send(jpeg("cat")).status_code == 201
    member.call("post", "/bin/restore", datasets=[dataset["id"]])
    runner.drain()
    assert member.datasets()["member’s uploads (2)"]["photos"] == 2
    assert (member.said(ready), "coffee" in member.tags(waiting)) == ({"quorvex": True}, True)


def test_a_dataset_that_is_binned_while_it_is_being_read_comes_back_whole(admin, herd, monkeypatch):
    (photo,), since = herd(1), changes.since
    with monkeypatch.context() as patched:
        patched.setattr(changes, "since", lambda dataset, seen: removal.bin_dataset(dataset) or since(dataset, seen))
        admin.get("/api/v1/search")
    admin.call("post", "/bin/restore", datasets=[photo.dataset_id])
    assert [each["id"] for each in admin.results("/search")] == [photo.pk]


def test_the_same_bytes_restore_a_photo_until_it_is_erased(member, settings):
    photo = member.upload("cat")
    member.answer(photo, "mine")
    member.call("delete", f"/photos/{photo}")
    next(settings.MEDIA_ROOT.glob("originals/*/*")).unlink()
    assert (member.upload("cat"), member.said(photo), member.results("/bin")) == (photo, {"mine": True}, [])
    assert member.get(f"/api/v1/photos/{photo}/original").getvalue() == jpeg("cat")

    member.call("delete", f"/photos/{photo}")
    member.call("post", "/bin/erase", photos=[photo])
    assert member.said(member.upload("cat")) == {}


def test_importing_again_restores_a_photo(admin, shared):
    photos = shared({"cat": "pet"})
    admin.call("post", "/bin", photos=list(photos.values()))
    assert (shared({"cat": "pet"}), Label.objects.count()) == (photos, 1)


def test_an_import_stops_when_its_dataset_is_deleted(tmp_path, settings):
    dataset, found = Dataset.objects.create(name="trip"), read_collection(write_folder(tmp_path / "in", {"cat": "pet"}))
    with pytest.raises(AnnorError, match="“trip” has been deleted"):
        import_photos(found, dataset, True, lambda *progress: removal.bin_dataset(dataset))
    assert (Photo.with_bin.count(), list(settings.MEDIA_ROOT.glob("*/*/*"))) == (0, [])


def test_a_large_bin_is_past_restoring_at_once_and_a_job_erases_it(admin, shared, settings, monkeypatch):
    monkeypatch.setattr(erasure, "BATCH", 1)
    shared({"cat": "pet", "coffee": "drink"})
    own, dataset = admin.upload("rocket"), admin.datasets()["shared"]["id"]
    admin.call("put", f"/photos/{own}/regions", regions=[region()])
    admin.call("delete", f"/photos/{own}")
    admin.call("delete", f"/datasets/{dataset}")
    admin.call("delete", "/bin")
    assert admin.call("post", "/bin/restore", photos=[own], datasets=[dataset]).json() == {"photos": [], "datasets": []}
    assert Photo.with_bin.count() == 3

    runner.drain()
    assert [Photo.with_bin.count(), Label.objects.count(), Region.objects.count()] == [0, 0, 0]
    assert ([tagger(part.method).indexed() for part in PARTS], list(settings.MEDIA_ROOT.glob("*/*/*"))) == (
        [set(), set()],
        [],
    )
    assert [each.name for each in Dataset.with_bin.all()] == ["admin’s uploads"]


def test_each_bin_is_its_owners(admin, member, other, herd):
    photo, public = member.send(jpeg("cat")).json()["id"], herd(1)[0].pk
    assert member.call("post", "/bin", photos=[photo, public]).status_code == 403
    assert other.call("post", "/bin", photos=[photo]).json() == {"photos": []}
    admin.call("post", "/bin", photos=[photo, public])

    assert (other.results("/bin"), other.get("/api/v1/bin?owner=member").status_code) == ([], 403)
    assert other.get(f"/api/v1/bin/photos/{photo}/thumbnail").status_code == 404
    assert "photo.jpg" not in other.get("/bin?owner=member").text
    for verb in ("restore", "erase"):
        other.call("post", f"/bin/{verb}", photos=[photo, public])
    assert [each["id"] for each in admin.results("/bin")] == [public]
    admin.call("delete", "/bin")
    assert [each["id"] for each in member.results("/bin") + admin.results("/bin?owner=member")] == [photo] * 2
    assert member.call("post", "/bin/restore-all").json() == {"photos": [photo], "datasets": []}
    assert admin.call("post", "/bin", photos=list(range(1, 502))).status_code == 400


def test_a_campaign_lets_go_of_a_binned_photo_and_publishes_its_work_when_it_is_back(admin, launch, crowd):
    campaign = launch(crowd, photos=2)
    assignment = crowd[0].take(campaign)
    photos = list(Photo.objects.values_list("pk", flat=True))
    admin.call("post", "/bin", photos=photos)
    assert (crowd[1].take(campaign), crowd[0].get(assignment["photo"]["url"]).status_code) == (None, 404)
    assert (crowd[0].submit(assignment, region()).status_code, Region.objects.count()) == (200, 0)

    admin.call("post", "/bin/restore", photos=photos)
    runner.drain()
    assert [each["origin"] for each in admin.regions(assignment["photo"]["id"])] == ["crowd"]
    assert crowd[1].take(campaign)


def test_counts_stay_exact_through_any_changes(admin, herd, monkeypatch):
    monkeypatch.setattr(counts, "LAG", 2)
    rng, ids = random.Random(0), [photo.pk for photo in herd(10)]
    datasets = [admin.datasets()["herd"]["id"], admin.call("post", "/datasets", name="other").json()["id"]]
    for _ in range(25):
        ids += [photo.pk for photo in herd(rng.randrange(3))]
        path = rng.choice(["/bin", "/bin/restore", "/bin/erase", *(f"/datasets/{pk}/photos" for pk in datasets)])
        assert admin.call("post", path, photos=rng.sample(ids, 5)).status_code < 300
        counted = {each.name: each.photos.count() for each in Dataset.objects.all()}
        assert {name: each["photos"] for name, each in admin.datasets().items()} == counted
    assert Dataset.objects.get(name="herd").tallied_to


def test_a_binned_photo_leaves_the_jobs_page_and_is_urgent_again_when_uploaded(admin, settings):
    failed = admin.send(jpeg("coffee"), "lost.jpg").json()["id"]
    next(settings.MEDIA_ROOT.glob("originals/*/*")).unlink()
    runner.drain()
    waiting = admin.send(jpeg("cat")).json()["id"]
    admin.call("post", "/bin", photos=[failed, waiting])
    assert ("lost.jpg" in admin.get("/jobs").text, runner.next_job()) == (False, None)
    admin.send(jpeg("cat"))
    assert Job.objects.get(pk=runner.next_job()).priority < queue.SOON
