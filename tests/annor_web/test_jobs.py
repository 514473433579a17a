from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from annor_web.jobs import leases, queue, runner
from annor_web.jobs.models import Job
from annor_web.library.models import Photo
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


def test_of_many_claims_one_wins(job):
    with ThreadPoolExecutor(8) as pool:
        assert sum(claim is not None for claim in pool.map(leases.claim, [job.pk] * 16)) == 1


def test_a_live_lease_is_left_alone(job):
    leases.claim(job.pk)
    leases.release_abandoned()
    assert (runner.next_job(), Job.objects.get().state) == (None, "running")


def test_only_the_current_holder_commits(job):
    stale = leases.claim(job.pk)
    expire()
    current = leases.claim(job.pk)
    leases.finish(stale)
    assert Photo.objects.get().status == "waiting"
    leases.finish(current)
    assert Photo.objects.get().status == "ready"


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
        tagger().add({claimed.subject: image("cat")})

    runner.run(job.pk, delete_meanwhile)
    assert (Job.objects.get().state, tagger().indexed()) == ("done", set())
