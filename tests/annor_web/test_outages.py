"""The site while a server is down, which here is a port that nothing listens on."""

import socket

import pytest
from django.db import OperationalError, connection, transaction
from psycopg.errors import AdminShutdown

from annor_web import checks
from annor_web.jobs import control, leases, queue, runner
from annor_web.jobs.models import Job
from annor_web.library import files, intake
from annor_web.library.models import Photo
from annor_web.services import config, places
from annor_web.tagging import drift, generations, taggers
from annor_web.tagging.parts import forget
from annor_web.tagging.readiness import WAITING
from indexing.photo_index import PhotoIndex
from tests.photos import image, jpeg


@pytest.fixture
def nowhere():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{unheard.getsockname()[1]}"


@pytest.fixture
def index(settings, tmp_path, nowhere):
    def switch(up):
        settings.INDEX_URL = f"sqlite://{tmp_path}/index" if up else f"cassandra://{nowhere}/annor"
        taggers.whole_store.cache_clear()
        taggers._opened.cache_clear()
        runner._resting.clear()

    switch(up=True)
    yield switch
    runner._resting.clear()


def test_with_the_index_down_people_work_on_and_jobs_wait(index, admin, member, shared, launch, worker, client, caplog):
    coffee = shared({"coffee": "drink"})["coffee0.jpg"]
    campaign = launch([worker], photos=0, dataset="shared", word_source="suggested")
    index(up=False)
    member.send(jpeg("rocket"))  # Only the job at the head of the queue meets the outage.
    cat = member.send(jpeg("cat"), "felix.jpg").json()["id"]
    for _ in range(leases.MAX_ATTEMPTS + 1):
        runner._resting.clear()
        runner.drain()
    assert member.photo(cat)["status"] == "waiting"
    assert member.get("/api/v1/status").json()["notice"] == WAITING
    assert "(Cassandra) does not answer" in admin.get("/jobs").text
    assert caplog.text.count("Waiting.") == 2  # Once for each kind of job, however often it is tried.
    for photo in (cat, coffee):
        answer = member.answer(photo, "quorvex").json()
        assert answer["notice"] == WAITING
        assert "quorvex" in [each["tag"] for each in answer["tags"]]
    worker.label(campaign)

    found = [member.get(f"/api/v1/search?q={query}").json() for query in ("quorvex", "felix", "cup")]
    assert [sorted(hit["id"] for hit in each["results"]) for each in found] == [[coffee, cat], [cat], []]
    assert "waiting for the index" in found[0]["notice"]
    assert member.get(f"/api/v1/photos/{coffee}/copies").status_code == 503
    assert (client.get("/readyz").status_code, client.get("/readyz").json()["index"]) == (503, "failing")

    index(up=True)
    runner.drain()
    assert ("cat" in member.tags(cat), member.photo(cat)["notice"]) == (True, "")
    assert member.results("/search?q=cup")[0]["id"] == coffee
    assert (set(Job.objects.values_list("state", flat=True)), client.get("/readyz").status_code) == ({"done"}, 200)


def test_with_the_storage_down_an_upload_is_refused_and_no_photo_fails(index, member, settings, nowhere):
    photo, stores = member.send(jpeg("cat")).json()["id"], settings.STORAGES
    settings.STORAGES = stores | {"default": config.storage(f"s3://key:secret@photos?endpoint=http://{nowhere}")}
    refusal = member.send(jpeg("coffee"))
    assert (refusal.status_code, refusal.json()) == (503, {"detail": "The photo storage (S3) does not answer."})
    Job.objects.filter(kind="describe").delete()
    runner.drain()
    assert (Photo.objects.get().status, member.photo(photo)["notice"]) == ("waiting", WAITING)


def test_a_photo_keeps_its_files_if_the_answer_to_its_commit_is_lost(member, monkeypatch):
    def lose_the_answer():
        raise OperationalError from AdminShutdown("terminating connection")

    monkeypatch.setattr(intake, "request_tags", lambda *_: transaction.on_commit(lose_the_answer))
    assert member.send(jpeg("cat")).status_code == 503
    assert (Photo.objects.count(), files.lost_originals()) == (1, [])


def test_mending_reads_the_index_outside_any_transaction_and_queues_behind_uploads(member, monkeypatch):
    lost, failed = member.upload("cat"), member.send(jpeg("coffee")).json()["id"]
    control.cancel("embed")
    member.call("post", "/bin", photos=[failed])  # Which drops its jobs.
    member.call("post", "/bin/restore", photos=[failed])
    forget([lost])
    store, inside = taggers.whole_store(), []
    monkeypatch.setattr(
        store, "ids", lambda space, ids=store.ids: inside.append(connection.in_atomic_block) or ids(space)
    )
    assert (drift.queue_unindexed(), set(inside)) == (2, {False})
    assert set(Job.objects.filter(state="waiting").values_list("priority", flat=True)) == {queue.BULK}
    runner.drain()
    assert ("cat" in member.tags(lost), member.photo(failed)["status"]) == (True, "ready")


def test_doctor_finds_drift_of_each_kind(member):
    def verdict():
        with pytest.raises(checks.AnnorError) as raised:
            checks.index()
        return str(raised.value)

    photo, store = member.upload("cat"), taggers.store_of(generations.serving())
    taggers.tagger().add({photo + 1: image("coffee")})
    assert "have no record: 1" in verdict()
    forget([photo])
    assert "missing from the index: 1" in verdict()
    assert (drift.mend(), "matches the records" in checks.index()) == (1, True)

    index = PhotoIndex(store)
    store.discard("annor_tiles", sorted(index._entries("tiles", {photo: index.description(photo)}))[-1:])
    assert "lost entries of 1" in verdict()


def test_a_process_that_would_keep_photos_elsewhere_is_refused(settings, herd):
    def start(url, adopt=False):
        settings.PHOTOS_URL, settings.STORAGES = url, settings.STORAGES | {"default": config.storage(url)}
        places.check_places(adopt)

    start("s3://key:secret@mistyped")
    start("s3://key:secret@photos/annor")
    herd(1)
    for url in ("", "s3://key:secret@photos/other"):
        with pytest.raises(checks.AnnorError, match="in the bucket photos/annor"):
            start(url)
    start("", adopt=True)
    start("")
