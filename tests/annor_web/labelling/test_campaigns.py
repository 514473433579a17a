import csv
import io
import json
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema

from annor_web.jobs.models import Job
from annor_web.labelling import admin_pages
from annor_web.labelling.models import Campaign, Participant, Task
from tests.shapes import region


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"dataset": "nowhere"}, "no dataset “nowhere”"),
        ({"workers": ["nobody"]}, "no active user “nobody”"),
        ({"workers_per_photo": 0}, "greater than or equal to 1"),
        ({"word_source": "fixed"}, "at least one word"),
        ({"words": [f"w{n}" for n in range(101)]}, "no more than 100"),
        ({"gold_photos": 1}, "only 0 have them"),
        ({"redirect_url": "javascript:alert(1)"}, "valid URL"),
    ],
)
def test_a_bad_campaign_is_refused_with_its_cause(admin, herd, bad, cause):
    herd(2)
    response = admin.call("post", "/campaigns", **{"name": "x", "dataset": "herd"} | bad)
    assert (response.status_code, Campaign.objects.count()) == (400, 0)
    assert cause in response.json()["detail"]


def test_only_admins_run_campaigns(member, launch):
    campaign = launch([member])
    for path in ("", "/workers", "/payments", "/submissions", "/statistics", "/tasks", "/links"):
        assert member.call("get", f"/campaigns/{campaign}{path}").status_code == 403
    assert member.get(f"/campaigns/{campaign}").status_code == 403
    assert member.take(campaign)


def test_the_order_is_random(launch):
    launch(photos=30)
    order = list(Task.objects.order_by("position").values_list("photo", flat=True))
    assert order != sorted(order)


def test_new_photos_and_a_higher_quota_give_more_work(admin, launch, herd, crowd):
    campaign = launch(crowd)
    first = crowd[0].label(campaign)["photo"]["id"]
    admin.call("patch", f"/campaigns/{campaign}", workers_per_photo=2)
    assert crowd[1].label(campaign)["photo"]["id"] == first
    (new,) = herd(1)
    assert [admin.call("post", f"/campaigns/{campaign}/photos").json()["added"] for _ in range(2)] == [1, 0]
    assert crowd[2].take(campaign)["photo"]["id"] == new.pk


def test_only_a_closed_campaign_can_be_deleted_and_its_regions_stay(admin, launch, worker):
    campaign = launch([worker])
    photo = worker.label(campaign)["photo"]["id"]
    assert admin.call("delete", f"/campaigns/{campaign}").status_code == 400
    admin.call("patch", f"/campaigns/{campaign}", state="closed")
    assert admin.call("delete", f"/campaigns/{campaign}").status_code == 204
    assert len(admin.regions(photo)) == 1


@pytest.mark.both_databases
def test_statistics_payments_and_the_raw_export(admin, launch, crowd):
    campaign = launch(crowd[:2], photos=2, workers_per_photo=2)
    Participant.objects.filter(user=crowd[0].user).update(name="=1+1 <b>é")
    assignment = crowd[0].take(campaign)
    crowd[0].submit(assignment, region(seconds=4), region("grass"), seconds=10**6)
    crowd[1].label(campaign, region(bounds=(10, 10, 50, 30)), region("grass"))

    numbers = admin.call("get", f"/campaigns/{campaign}/statistics").json()
    assert [numbers[key] for key in ("photos", "complete", "answers", "wanted", "agreement")] == [2, 1, 2, 4, 0.75]
    assert (numbers["pace"][-1]["count"], numbers["agreement_histogram"][7]["count"]) == (2, 1)

    table = admin.call("get", f"/campaigns/{campaign}/payments").content.decode("utf-8-sig")
    row = next(csv.DictReader(io.StringIO(table)))
    assert (row["name"], row["photos"], row["regions"], row["agreement"]) == ("'=1+1 <b>é", "1", "2", "0.75")
    assert float(row["minutes"]) < 1  # Nobody works for longer than they had the photo.

    first, _ = map(json.loads, admin.call("get", f"/campaigns/{campaign}/submissions").getvalue().splitlines())
    assert first["submissions"][0]["sent"]["regions"][0] == region(seconds=4)
    for page in ("", "/review"):
        html = admin.get(f"/campaigns/{campaign}{page}").content.decode()
        assert ("&lt;b&gt;é" in html, "<b>" in html) == (True, False)


@pytest.mark.parametrize("name", ["x;=1+1", "＝1+1", '"=1+1'])
def test_no_part_of_a_name_runs_as_a_formula_in_the_payments(admin, launch, worker, name):
    campaign = launch([worker])
    Participant.objects.update(name=name)
    (row,) = csv.DictReader(io.StringIO(admin.call("get", f"/campaigns/{campaign}/payments").content[3:].decode()))
    assert (row["name"].split(";")[-1][0], row["accuracy"]) == ("'", "")


@pytest.mark.both_databases
def test_just_so_many_photos_are_gold(admin, launch, herd):
    for photo in herd(30):
        admin.call("put", f"/photos/{photo.pk}/regions", regions=[region()])
    launch(gold_photos=10)
    assert Task.objects.filter(gold=True).count() == 10


def test_the_pages_queries_do_not_grow_and_workers_come_in_pages(admin, launch, crowd, monkeypatch):
    def queries(path):
        with CaptureQueriesContext(connection) as made:
            assert admin.get(path).status_code == 200
        return len(made)

    small = launch(crowd[:1])
    before = [queries("/campaigns"), queries(f"/campaigns/{small}")]
    large = launch(crowd, photos=3)
    assert [queries("/campaigns"), queries(f"/campaigns/{large}")] == before
    monkeypatch.setattr(admin_pages, "WORKERS_A_PAGE", 2)
    Participant.objects.filter(user=crowd[2].user).update(paused=True)
    pages = (admin.get(f"/campaigns/{large}?workers={page}").text for page in (1, 2))
    assert [re.findall(r'"Account: worker (.)', page) for page in pages] == [["2", "0"], ["1"]]


def test_a_failed_job_shows_on_the_campaign_page(admin, launch):
    campaign = launch()
    admin.call("post", f"/campaigns/{campaign}/recompute")
    assert b"Recomputing the consensus" in admin.get(f"/campaigns/{campaign}").content
    Job.objects.update(state="failed", error="The disk is full.")
    assert b"failed: The disk is full." in admin.get(f"/campaigns/{campaign}").content


def test_the_api_reference_is_valid_and_has_the_fixed_calls():
    schema = SchemaGenerator().get_schema(public=True)
    validate_schema(schema)
    assert {"/api/v1/campaigns/{id}/next", "/api/v1/assignments/{id}/submit"} <= schema["paths"].keys()
