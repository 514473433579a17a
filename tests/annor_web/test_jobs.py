import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from queue import Empty

import pytest
from django.db import transaction
from django.utils import timezone
from kombu import Connection

from annor_web.jobs import broker, handlers, leases, progress, queue, runner, sweep
from annor_web.jobs.models import Job
from annor_web.library.models import Photo
from annor_web.services import config
from annor_web.tagging.taggers import tagger
from tests.photos import image, jpeg


@pytest.fixture
def job(member):
    member.send(jpeg("cat"))
    Job.objects.filter(kind="describe").delete()
    return Job.objects.get()


def expire():
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    leases.release_abandoned()


def test_a_job_exists_only_if_its_cause_commits():
    with transaction.atomic():
        queue.enqueue("embed", 1)
        transaction.set_rollback(True)
    assert not Job.objects.exists()


@pytest.mark.both_databases
def test_of_many_claims_one_wins(job):
    with ThreadPoolExecutor(8) as pool:
        assert sum(claim is not None for claim in pool.map(leases.claim, [job.pk] * 16)) == 1


@pytest.mark.both_databases
def test_a_live_lease_is_left_alone(job):
    leases.claim(job.pk)
    leases.release_abandoned()
    assert (runner.next_job(), Job.objects.get().state) == (None, "running")


def test_a_holder_on_another_machine_of_the_same_name_is_not_taken_for_dead(job):
    here, _, _ = leases.claim(job.pk).holder.rpartition(":")
    for machine, state in ((f"{here}0", "running"), (here, "waiting")):
        Job.objects.update(holder=f"{machine}:{2**22 + 1}")  # No process has this id.
        leases.release_abandoned()
        assert Job.objects.get().state == state


@pytest.mark.both_databases
def test_only_the_current_holder_commits(job):
    stale = leases.claim(job.pk)
    expire()
    current = leases.claim(job.pk)
    leases.finish(stale)
    assert Photo.objects.get().status == "waiting"
    leases.finish(current)
    assert Photo.objects.get().status == "ready"


@pytest.mark.both_databases
def test_a_lease_that_ran_out_while_nobody_could_renew_it_is_not_taken(job, monkeypatch):
    leases.claim(job.pk)
    monkeypatch.setattr(sweep, "_swept", time.time() - 3600)
    for state in ("running", "waiting"):  # The second time, the sweep has been watching.
        Job.objects.update(lease_until=timezone.now() - timedelta(minutes=5))
        sweep.sweep()
        assert Job.objects.get().state == state
        monkeypatch.setattr(sweep, "_swept", time.time() + 3600)


def test_old_jobs_are_forgotten_some_at_a_time(monkeypatch):
    monkeypatch.setattr(sweep, "FORGOTTEN_AT_ONCE", 2)
    ends = [("done", 8)] * 3 + [("done", 6), ("failed", 8)]
    Job.objects.bulk_create(
        Job(kind="embed", state=state, finished=timezone.now() - timedelta(days)) for state, days in ends
    )
    for left in (3, 2, 2):
        sweep.forget_old_jobs()
        assert Job.objects.count() == left


def test_each_message_in_the_folder_goes_to_one_worker_and_they_do_not_pile_up(tmp_path, monkeypatch):
    monkeypatch.setattr(broker, "MOST_WAITING", 20)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))  # It may be on another disk.
    options = config.broker("", tmp_path)["broker_transport_options"]
    with Connection(transport=broker.Transport, transport_options=options) as link:
        channel = link.channel()
        for number in range(30):
            channel._put("embed", {"number": number})

        def take(_):
            with suppress(Empty):
                return channel._get("embed")["number"]

        with ThreadPoolExecutor(4) as pool:
            assert sorted(each for each in pool.map(take, range(30)) if each is not None) == list(range(20))


def test_a_job_that_keeps_losing_its_worker_fails_visibly_and_can_be_retried(job, member):
    for _ in range(leases.MAX_ATTEMPTS):
        assert leases.claim(job.pk)
        expire()
    photo = member.photo(job.subject)
    assert (photo["status"], runner.next_job()) == ("failed", None)
    assert "worker stopped" in photo["error"]
    member.post(f"/api/v1/photos/{job.subject}/retry")
    runner.drain()
    assert "cat" in member.tags(job.subject)


def test_a_failure_with_a_known_cause_is_reported_and_not_retried(job, member, settings):
    next(settings.MEDIA_ROOT.glob("originals/*/*")).unlink()
    runner.drain()
    assert "missing from the storage" in member.photo(job.subject)["error"]
    assert Job.objects.get().attempts == 1


def test_a_waiting_person_goes_ahead_of_bulk_work():
    queue.enqueue("embed", 1, queue.BULK)
    assert queue.enqueue("embed", 2).pk == runner.next_job()


def test_a_photo_deleted_during_its_job_leaves_nothing_in_the_index(job, member):
    def delete_meanwhile(claimed):
        member.delete(f"/api/v1/photos/{job.subject}")
        member.delete("/api/v1/bin")
        tagger().add({claimed.subject: image("cat")})

    runner.run(job.pk, delete_meanwhile)
    assert (Job.objects.get(pk=job.pk).state, tagger().indexed()) == ("done", set())


@pytest.fixture
def long_job(monkeypatch):
    """Queues a job that runs the function given."""

    def start(work, priority=queue.BULK):
        monkeypatch.setattr(handlers.handler("reindex"), "run", work)
        return queue.enqueue("reindex", priority=priority)

    return start


@pytest.mark.parametrize("priority", [queue.URGENT, queue.UPKEEP])
def test_a_long_job_gives_way_to_an_upload(member, long_job, priority):
    seen = []

    def work(job):
        photo = member.send(jpeg("cat")).json()["id"]
        with transaction.atomic():
            progress.report(job, 0, 2)
        seen.append(member.photo(photo)["status"])
        progress.report(job, 1, 2)
        seen.append(member.photo(photo)["status"])

    long_job(work, priority)
    runner.drain()
    assert (seen, set(Job.objects.values_list("state", flat=True))) == (["waiting", "ready"], {"done"})


def test_a_job_shows_its_time_left_stops_when_cancelled_and_can_be_resumed(admin, long_job):
    seen = []

    def work(job):
        progress.report(job, 10, 100, "photos")
        Job.objects.update(paced=job.paced - timedelta(seconds=60), done=40)
        seen.append(admin.get(f"/api/v1/jobs/{job.pk}").json())
        if len(seen) == 1:
            assert "about 2 min left" in admin.get("/jobs").text
            admin.post(f"/api/v1/jobs/{job.pk}/cancel")
        progress.report(job, 100, 100, "photos")

    path = f"/api/v1/jobs/{long_job(work).pk}"
    runner.drain()
    assert (seen[0]["seconds_left"], admin.get(path).json()["state"]) == (pytest.approx(120, abs=5), "cancelled")
    assert [admin.post(f"{path}/{verb}").status_code for verb in ("cancel", "retry", "retry")] == [400, 200, 400]
    runner.drain()
    assert [(job["state"], job["done"]) for job in admin.get("/api/v1/jobs").json()["results"]] == [("done", 100)]


def test_shutting_down_does_not_use_up_a_long_jobs_attempts(long_job):
    stopping = []

    def work(job):
        stopping.append(True)
        progress.report(job, 0, 1)

    job = long_job(work)
    for _ in range(leases.MAX_ATTEMPTS + 1):
        stopping.clear()
        runner.drain(lambda: bool(stopping))
    leases.release(leases.claim(job.pk), "A first real failure.")
    assert Job.objects.get().state == "waiting"


def test_a_queue_is_summed_up_cancelled_and_retried_as_one(admin, member, settings):
    photos = [member.send(jpeg("cat", shot), f"{shot}.jpg").json()["id"] for shot in range(3)]
    Job.objects.filter(kind="describe").delete()

    def embeds():
        found = admin.get("/api/v1/queues").json()["results"][0]
        return found["left"], found["failed"], found["cancelled"]

    assert embeds() == (3, 0, 0)
    assert admin.post("/api/v1/queues/embed/cancel").json() == {"jobs": 3}
    assert (embeds(), member.photo(photos[0])["error"]) == ((0, 0, 3), "An admin cancelled it.")
    member.post(f"/api/v1/photos/{photos[0]}/retry")
    assert admin.post("/api/v1/queues/embed/retry").json() == {"jobs": 2}
    assert (embeds(), member.photo(photos[1])["status"]) == ((3, 0, 0), "waiting")

    next(settings.MEDIA_ROOT.glob(f"originals/*/{Photo.objects.get(pk=photos[2]).key}")).unlink()
    runner.drain()
    (failure,) = admin.get("/api/v1/jobs?kind=embed&state=failed").json()["results"]
    assert (embeds(), failure["about"], failure["error"] in admin.get("/jobs").text.replace("&#x27;", "'")) == (
        (0, 1, 0),
        "2.jpg",
        True,
    )
    assert (member.get("/api/v1/jobs").status_code, admin.post("/api/v1/queues/x/retry").status_code) == (403, 404)
