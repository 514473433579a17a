import json
from urllib.parse import urlsplit

import pytest
from rest_framework.test import APIClient

from annor_web.accounts.models import User
from annor_web.labelling.models import Participant
from tests.annor_web.conftest import Person
from tests.shapes import region

REDIRECT = "https://platform.example/done?cc={code}"


class Stranger(Person):
    """A browser with no account."""

    def __init__(self):
        APIClient.__init__(self)


@pytest.fixture
def link(admin):
    def make(campaign, **settings):
        return urlsplit(admin.call("post", f"/campaigns/{campaign}/links", **settings).json()["url"]).path

    return make


def joined(path, **form):
    stranger = Stranger()
    assert stranger.post(path, form).status_code == 302
    return stranger


def test_a_platform_worker_joins_works_and_leaves_with_a_code(launch, link):
    campaign = launch(completion_code="A&B", redirect_url=REDIRECT)
    path = link(campaign, parameter="workerId") + "?workerId=abc123&other=1"
    assert (Stranger().get(path).status_code, Participant.objects.count()) == (200, 0)
    worker = joined(path)
    assert b"A&amp;B" not in worker.get(f"/work/{campaign}?end").content
    assert worker.call("get", f"/campaigns/{campaign}/me").json()["standing"]["code"] == ""
    worker.label(campaign)
    assert worker.get(path)["Location"] == f"/work/{campaign}"
    end = worker.get(f"/work/{campaign}?end")
    assert (b"A&amp;B" in end.content, end["Refresh"]) == (True, "5; url=https://platform.example/done?cc=A%26B")
    assert Participant.objects.values_list("platform_id", "rejoins").get() == ("abc123", 0)


def test_any_name_joins_however_often_it_is_given(launch, link):
    path = link(launch(), max_joins=3)
    for name in ("Zoë (2)", "Zoë (2)", "🙂"):
        joined(path, name=name)
    names = [(each.name, each.user.name[:-9]) for each in Participant.objects.order_by("pk")]
    assert names == [("Zoë (2)", "Zoë 2"), ("Zoë (2)", "Zoë 2"), ("🙂", "worker")]


def test_an_invitation_takes_a_name_or_an_account(launch, link, member):
    campaign = launch(photos=2)
    path = link(campaign, max_joins=2)
    assert Stranger().post(path, {"name": " "}).status_code == 400
    assert joined(path, name="admin").call("get", "/me").json()["role"] == "worker"
    member.post(path)
    assert member.take(campaign)
    assert b"no work left" in Stranger().post(path, {"name": "third"}).content


@pytest.mark.parametrize(
    "query", ["", "?PROLIFIC_PID=", "?PROLIFIC_PID={{%PROLIFIC_PID%}}", "?PROLIFIC_PID==1", "?id=5"]
)
def test_a_link_with_no_real_id_is_refused(launch, link, query):
    response = Stranger().post(link(launch(), parameter="PROLIFIC_PID") + query)
    assert (response.status_code, b"PROLIFIC_PID" in response.content, Participant.objects.count()) == (400, True, 0)


def test_a_known_id_without_its_cookie_continues_sees_nothing_earlier_and_is_flagged(admin, launch, link):
    campaign = launch(photos=3)
    path = link(campaign, parameter="id") + "?id=abc"
    first = joined(path)
    done, token = first.label(campaign), first.call("post", "/tokens", name="x").json()["token"]
    started = first.take(campaign)
    first.call("put", f"/assignments/{started['id']}/draft", draft={"regions": [region()]}, version=0)

    second = joined(path)
    assert (second.take(campaign)["id"], second.take(campaign)["draft"]) == (started["id"], None)
    assert second.call("get", f"/assignments/{done['id']}").status_code == 404
    admin.call("post", f"/assignments/{done['id']}/send-back", note="Again")
    assert second.call("get", f"/assignments/{done['id']}").json()["draft"] is None
    assert first.call("get", "/me").status_code == 401
    assert Stranger().get("/api/v1/me", HTTP_AUTHORIZATION=f"Token {token}").status_code == 401
    (row,) = admin.call("get", f"/campaigns/{campaign}/workers").json()["results"]
    assert (row["photos"], row["rejoins"]) == (1, 1)
    assert "rejoined 1×" in admin.get(f"/campaigns/{campaign}").content.decode()


def test_an_id_never_opens_more_than_its_one_campaign(admin, launch, link):
    one, other = launch(), launch()
    path = link(one, parameter="id") + "?id=abc"
    joined(path)
    user = Participant.objects.get().user
    assert user.name.encode() not in admin.get("/people").content
    assert admin.call("post", f"/campaigns/{other}/workers", name=user.name).status_code == 400
    assert joined(link(other, parameter="id") + "?id=abc").call("get", f"/campaigns/{one}/me").status_code == 404
    User.objects.filter(pk=user.pk).update(role="member")
    assert Stranger().post(path).status_code == 400


def test_the_cap_and_revoking(admin, launch, link):
    campaign = launch(photos=2, completion_code="PAID")
    path = link(campaign, parameter="id", max_joins=1)
    worker = joined(f"{path}?id=a")
    assert b"PAID" not in Stranger().post(f"{path}?id=b").content
    admin.call("patch", f"/campaigns/{campaign}", no_work_code="FULL")
    assert b"FULL" in Stranger().post(f"{path}?id=b").content
    (made,) = admin.call("get", f"/campaigns/{campaign}/links").json()["results"]
    admin.call("delete", f"/campaigns/{campaign}/links/{made['id']}")
    assert (Stranger().post(f"{path}?id=a").status_code, Participant.objects.count()) == (404, 1)
    assert worker.take(campaign)


def test_a_worker_left_without_work_gets_a_code(launch, link, worker):
    campaign = launch([worker], completion_code="PAID")
    worker.label(campaign)
    standing = joined(link(campaign), name="late").call("get", f"/campaigns/{campaign}/me").json()["standing"]
    assert (standing["state"], standing["code"]) == ("no_work", "PAID")


def test_consent_comes_before_any_photo_and_declining_stores_nothing(launch, link, worker):
    campaign = launch([worker], photos=2, consent="<i>Terms</i>")
    path = link(campaign)
    assert b"&lt;i&gt;Terms" in Stranger().get(path).content
    assert b"not joined" in Stranger().post(path, {"decline": ""}).content
    assert Participant.objects.count() == 1
    assert joined(path, name="willing").take(campaign)
    assert worker.call("post", f"/campaigns/{campaign}/next").status_code == 403
    worker.post(f"/work/{campaign}")
    assert worker.take(campaign)


def test_a_rejoin_keeps_the_draft_for_the_export_and_the_note_for_the_worker(admin, launch, link):
    campaign = launch()
    path = link(campaign, parameter="id") + "?id=abc"
    done = joined(path).label(campaign)
    admin.call("post", f"/assignments/{done['id']}/send-back", note="Fix the legs")
    second = joined(path)
    again = second.take(campaign)
    assert (again["draft"], again["note"]) == (None, "Fix the legs")
    second.submit(again, region("grass"))
    line = json.loads(admin.get(f"/api/v1/campaigns/{campaign}/submissions").getvalue())
    assert [each["regions"][0]["tag"] for each in line["set_aside"]] == ["cow"]
