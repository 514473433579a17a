import io
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from PIL import Image

from annor_web.jobs import runner
from annor_web.labelling import leases
from annor_web.labelling.models import Assignment, Submission, Task
from tests.annor_web.conftest import Person
from tests.photos import encode, image
from tests.shapes import polygon, region, summary


def expire():
    Assignment.objects.exclude(until=None).update(until=timezone.now() - timedelta(seconds=1))


def test_next_repeats_until_it_is_submitted_and_ends_with_204(launch, worker):
    campaign = launch([worker], photos=2)
    first = worker.take(campaign)
    assert (first["tags"], first["photo"]["width"], first["photo"]["height"]) == (["cow", "grass"], 100, 80)
    assert worker.take(campaign)["id"] == first["id"]
    assert len({worker.label(campaign)["photo"]["id"] for _ in range(2)}) == 2
    assert worker.take(campaign) is None


def test_the_photo_is_upright_with_no_metadata_or_name_and_only_while_assigned(admin, worker, launch):
    exif = Image.Exif()
    exif[274], exif[315] = 6, "quorvex"
    admin.answer(admin.send(encode(image("cat"), exif=exif), "quorvex.jpg").json()["id"], "cat")
    assignment = worker.take(launch([worker], dataset="admin’s uploads"))
    response = worker.get(assignment["photo"]["url"])
    data = response.getvalue()
    assert Image.open(io.BytesIO(data)).size == image("cat").size[::-1]
    assert b"quorvex" not in data + response.serialize_headers() + str(assignment).encode()
    worker.submit(assignment, region("cat"))
    assert worker.get(assignment["photo"]["url"]).status_code == 404


def test_preloading_leases_another_photo_but_cannot_hoard(launch, worker):
    campaign, held = launch([worker], photos=9), []
    while assignment := worker.take(campaign, holding=held):
        held.append(assignment["id"])
    assert (len(held), worker.take(campaign)["id"]) == (3, held[0])


def test_quotas_of_photos_and_of_workers(launch, crowd):
    campaign = launch(crowd, photos=2, workers_per_photo=2, photos_per_worker=1)
    photos = [each.label(campaign)["photo"]["id"] for each in crowd]
    assert sorted(map(photos.count, set(photos))) == [1, 2]
    assert [each.take(campaign) for each in crowd] == [None] * 3


@pytest.mark.both_databases
def test_workers_at_once_never_pass_a_quota_or_lose_a_submission(launch):
    workers = [Person(f"w{number}", "worker") for number in range(8)]
    campaign = launch(workers, photos=15, workers_per_photo=3)

    def work(person):
        count = 0
        while assignment := person.take(campaign):
            count += person.submit(assignment, region()).status_code == 200
        connection.close()
        return count

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(work, workers)) == Submission.objects.count() == Assignment.objects.count() == 45
    assert {(task.free, task.submitted, task.regions.count()) for task in Task.objects.all()} == {(0, 3, 1)}


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It reads SQLite's query plans.")
def test_next_scans_no_table(launch, worker):
    campaign = launch([worker], photos=30, photos_per_worker=9, gold_every=2)
    with CaptureQueriesContext(connection) as queries:
        for _ in range(2):
            worker.label(campaign)
    for sql in [each["sql"] for each in queries if each["sql"].startswith("SELECT")]:
        plan = str(connection.cursor().execute(f"EXPLAIN QUERY PLAN {sql}").fetchall())
        assert "SCAN" not in plan, sql
        assert "tasks_on_offer" in plan or '"free" > 0' not in sql, plan


def test_an_expired_lease_goes_to_another_and_the_late_submission_is_paid(admin, launch, crowd):
    campaign = launch(crowd)
    slow = crowd[0].take(campaign)
    assert crowd[1].take(campaign) is None
    expire()
    assert crowd[1].label(campaign)["photo"]["id"] == slow["photo"]["id"]
    assert crowd[0].submit(slow, region()).json()["late"] is True
    paid = {
        row["name"]: (row["photos"], row["late"])
        for row in admin.call("get", f"/campaigns/{campaign}/workers").json()["results"]
    }
    assert paid == {"worker 0": (1, 1), "worker 1": (1, 0), "worker 2": (0, 0)}
    assert crowd[2].take(campaign) is None


def test_a_worker_gets_an_expired_photo_back_with_its_draft_if_it_is_free(launch, worker):
    campaign = launch([worker], photos=5)
    first = worker.take(campaign)
    worker.call("put", f"/assignments/{first['id']}/draft", draft={"regions": [region()]}, version=0)
    expire()
    again = worker.take(campaign)
    assert (again["id"], again["draft"]) == (first["id"], {"regions": [region()]})
    assert sorted(Task.objects.values_list("free", flat=True)) == [0, 1, 1, 1, 1]


def test_a_draft_renews_the_lease_and_a_stale_one_is_refused(launch, crowd):
    campaign = launch(crowd)
    path = f"/assignments/{crowd[0].take(campaign)['id']}"
    expire()
    for _ in range(2):
        assert crowd[0].call("put", f"{path}/draft", draft={"a": 1}, version=0).json() == {"version": 1}
    assert crowd[1].take(campaign) is None
    assert crowd[0].call("put", f"{path}/draft", draft={"b": 2}, version=0).status_code == 409
    assert crowd[0].call("get", path).json()["draft"] == {"a": 1}


def test_the_same_submission_is_stored_once_and_a_different_one_is_kept_aside(launch, worker):
    assignment = worker.take(launch([worker]))
    receipts = [worker.submit(assignment, region(), seconds=each).json() for each in (1, 2)]
    assert receipts[0] == receipts[1]
    assert worker.submit(assignment, region("grass")).status_code == 409
    assert summary(Submission.objects.get().regions) == summary([region()])
    assert Assignment.objects.get().draft["regions"] == [region("grass")]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"tag": "cow", "geometry": polygon([(1, 1), (9, 9)])}, "Region 2 (“cow”): A polygon needs at least three"),
        (region(bounds=(0, 0, 5000, 9)), "4,900 pixels outside"),
        (region("unicorn"), "Region 2: “unicorn” is not one of this photo's words"),
        ({"tag": "cow"}, "Region 2, geometry: This field is required"),
        ("cow", "Region 2"),
    ],
)
def test_a_bad_region_is_refused_with_its_cause_and_the_draft_stays(launch, worker, bad, cause):
    campaign = launch([worker])
    assignment = worker.take(campaign)
    worker.call("put", f"/assignments/{assignment['id']}/draft", draft={"kept": True}, version=0)
    response = worker.submit(assignment, region(), bad)
    assert (response.status_code, Submission.objects.count()) == (400, 0)
    assert cause in response.json()["detail"]
    assert worker.take(campaign)["draft"] == {"kept": True}


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("[" * 100_000, 400),
        (" " * 2_000_001, 413),
        ("[]", 400),
        ('{"regions": 3}', 400),
        ('{"regions": [], "seconds": 1e999}', 400),
    ],
    ids=["deep", "large", "list", "number", "infinite"],
)
def test_a_malformed_request_is_refused(launch, worker, body, status):
    path = f"/api/v1/assignments/{worker.take(launch([worker]))['id']}/submit"
    assert worker.post(path, body, content_type="application/json").status_code == status


def test_repairs_are_stored_beside_what_was_sent(launch, worker):
    bow_tie = {"tag": "Cow", "geometry": polygon([(0, 0), (10, 10), (10, 0), (0, 10)])}
    worker.label(launch([worker]), bow_tie, region(bounds=(90, 70, 102, 81)))
    stored = Submission.objects.get()
    assert summary(stored.regions) == [("cow", (0, 0, 10, 10)), ("cow", (90, 70, 100, 80))]
    assert stored.sent["regions"][0] == bow_tie


def test_a_word_renamed_or_removed_under_an_open_task_is_still_accepted(admin, launch, worker):
    campaign = launch([worker], photos=2, words=["Cwo", "sky"], add_words=True)
    assignment = worker.take(campaign)
    admin.call("post", f"/campaigns/{campaign}/rename", old="cwo", new="cow")
    admin.call("patch", f"/campaigns/{campaign}", words=["cow"], add_words=False)
    assert worker.submit(assignment, region("cwo"), region("sky"), region("hut")).status_code == 200
    assert [each["tag"] for each in admin.regions(assignment["photo"]["id"])] == ["cow", "sky", "hut"]
    assert worker.take(campaign)["tags"] == ["cow"]


def test_a_skipped_photo_goes_to_someone_else_with_its_reason_kept(admin, launch, crowd):
    campaign = launch(crowd)
    path = f"/assignments/{crowd[0].take(campaign)['id']}/skip"
    assert crowd[0].call("post", path).status_code == 400
    assert [crowd[0].call("post", path, reason="Too dark").status_code for _ in range(2)] == [204, 204]
    assert [bool(each.take(campaign)) for each in crowd] == [False, True, False]
    assert b"Skipped: Too dark" in admin.get(f"/campaigns/{campaign}/review?queue=skipped").content


def test_pausing_stops_new_work_but_not_submissions(admin, launch, worker):
    campaign = launch([worker], photos=2)
    assignment = worker.take(campaign)
    admin.call("patch", f"/campaigns/{campaign}", state="paused")
    assert worker.submit(assignment, region()).status_code == 200
    assert worker.take(campaign) is None
    assert worker.call("get", f"/campaigns/{campaign}/me").json()["standing"]["state"] == "paused"
    admin.call("patch", f"/campaigns/{campaign}", state="open")
    assert worker.take(campaign)


def test_work_on_a_deleted_dataset_is_still_paid(admin, launch, worker):
    campaign = launch([worker], photos=3)
    worker.label(campaign)
    assignment = worker.take(campaign)
    assert admin.call("delete", f"/datasets/{Task.objects.first().photo.dataset_id}").status_code == 204
    assert (worker.submit(assignment, region()).status_code, worker.take(campaign)) == (200, None)
    assert admin.call("get", f"/campaigns/{campaign}/workers").json()["results"][0]["photos"] == 2
    assert {admin.get(f"/campaigns/{campaign}{page}").status_code for page in ("", "/review", "/settings")} == {200}


def test_the_photo_that_the_tagger_is_least_sure_of_comes_first(admin, shared, launch, worker):
    known = shared({"cat": "cat", "coffee": "coffee"}, shots=(0, 1))
    blank = encode(Image.effect_noise((200, 200), 40).convert("RGB"))
    admin.send(blank, dataset="shared")
    runner.drain()
    campaign = launch([worker], dataset="shared", order="uncertain")
    runner.drain()
    assert worker.take(campaign)["photo"]["id"] not in known.values()


def save(person, assignment, *regions, version=0):
    draft = {"regions": regions, "absent": []}
    return person.call("put", f"/assignments/{assignment['id']}/draft", draft=draft, version=version)


def exported(admin, campaign):
    return json.loads(admin.get(f"/api/v1/campaigns/{campaign}/submissions").getvalue())


def lapse():
    """As the next request of any worker does."""
    leases.release(Assignment.objects.all(), Assignment.State.EXPIRED)


def test_a_submission_from_an_older_draft_is_refused_unless_it_is_the_same(launch, worker):
    campaign = launch([worker])
    assignment, both = worker.take(campaign), [region(), region("grass")]
    save(worker, assignment, *both)
    assert worker.submit(assignment, region(), draft_version=0).status_code == 409
    assert worker.take(campaign)["draft"]["regions"] == both
    assert [worker.submit(assignment, *both, draft_version=0).status_code for _ in range(2)] == [200, 200]


def test_stale_work_on_either_side_of_a_send_back_is_exported(admin, launch, worker):
    campaign = launch([worker])
    assignment, stale = worker.label(campaign), [region("grass"), region(bounds=(1, 1, 5, 5))]
    worker.submit(assignment, stale[0])
    admin.call("post", f"/assignments/{assignment['id']}/send-back", note="More")
    assert [worker.submit(assignment, stale[1], revision=1).status_code for _ in range(2)] == [409, 409]
    assert summary(worker.take(campaign)["draft"]["regions"]) == summary([region()])
    assert [each["regions"][0] for each in exported(admin, campaign)["set_aside"]] == stale


@pytest.mark.parametrize("how", ["draft", "holding"])
def test_resuming_an_expired_assignment_leases_it_again(launch, crowd, how):
    campaign = launch(crowd, photos=2, photos_per_worker=1)
    assignment = crowd[0].take(campaign)
    lapse()
    if how == "draft":
        save(crowd[0], assignment, region())
    else:
        assert crowd[0].take(campaign, holding=[assignment["id"]]) is None
    assert crowd[1].take(campaign)["photo"] != assignment["photo"]
    assert crowd[2].take(campaign) is None
    assert crowd[0].submit(assignment, region()).json()["late"] is False


def test_a_resumed_assignment_that_lost_its_place_still_counts_towards_the_workers_limit(launch, crowd):
    campaign = launch(crowd, photos=2, photos_per_worker=1)
    assignment = crowd[0].take(campaign)
    lapse()
    crowd[1].take(campaign)
    assert save(crowd[0], assignment, region()).status_code == 200
    assert crowd[0].take(campaign, holding=[assignment["id"]]) is None
    assert sorted(Task.objects.values_list("free", flat=True)) == [0, 1]
    assert crowd[0].submit(assignment, region()).json()["late"] is True


def test_a_skipped_photo_cannot_be_submitted_but_the_work_is_exported(admin, launch, worker):
    campaign = launch([worker])
    assignment = worker.take(campaign)
    worker.call("post", f"/assignments/{assignment['id']}/skip", reason="Too dark")
    assert worker.submit(assignment, region()).status_code == 409
    line = exported(admin, campaign)
    assert (line["state"], line["submissions"], line["draft"]["regions"]) == ("skipped", [], [region()])


def test_unmeasured_time_is_paid_up_to_one_lease(admin, launch, worker):
    campaign = launch([worker], lease_minutes=20)
    assignment = worker.take(campaign)
    Assignment.objects.update(started=timezone.now() - timedelta(days=2))
    worker.submit(assignment)
    assert admin.call("get", f"/campaigns/{campaign}/workers").json()["results"][0]["minutes"] == 20


def test_letting_leases_lapse_gets_nobody_past_their_limit(launch, crowd):
    campaign = launch(crowd, photos=3, photos_per_worker=1)
    first = crowd[0].take(campaign)
    lapse()
    assert crowd[1].label(campaign)["photo"]["id"] == first["photo"]["id"]
    again = crowd[0].take(campaign)
    assert (again["id"], again["expires"]) == (first["id"], None)
    assert crowd[0].call("get", f"/campaigns/{campaign}/me").json()["standing"]["state"] == "working"
    assert crowd[0].submit(first, region()).json()["late"] is True
    assert crowd[0].take(campaign) is None
