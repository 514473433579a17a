import io

import pytest
from PIL import Image

from annor_web.jobs import runner
from annor_web.jobs.models import Job
from annor_web.library.models import Photo
from annor_web.tagging.taggers import tagger
from tests.photos import encode, image, jpeg


def stored_files(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_a_photo_waits_and_then_has_tags(member):
    response = member.send(jpeg("cat"))
    assert (response.status_code, response.json()["status"]) == (201, "waiting")
    assert member.photo(response.json()["id"])["tags"] == []
    runner.drain()
    assert member.photo(response.json()["id"])["status"] == "ready"
    assert "cat" in member.tags(response.json()["id"])


def test_the_same_bytes_are_one_photo_with_both_names(member):
    first, second = member.send(jpeg("cat"), "a.jpg"), member.send(jpeg("cat"), "猫.jpg")
    assert (second.status_code, second.json()["duplicate"], second.json()["id"]) == (200, True, first.json()["id"])
    assert member.photo(first.json()["id"])["other_names"] == ["猫.jpg"]
    assert Job.objects.filter(kind="embed").count() == 1


@pytest.mark.parametrize(
    ("data", "cause"), [(b"", "empty"), (b"hello", "not a JPEG"), (jpeg("cat")[:9000], "cut off")], ids=range(3)
)
def test_a_bad_file_is_named_with_its_cause_and_leaves_nothing(member, settings, data, cause):
    response = member.send(data, "bad.jpg")
    assert response.status_code == 400
    assert response.json()["detail"].startswith("bad.jpg: ")
    assert cause in response.json()["detail"]
    assert not Photo.objects.exists()
    assert not stored_files(settings)


def test_a_full_disk_gives_a_plain_message_and_leaves_nothing(member, settings, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    response = member.send(jpeg("cat"))
    assert (response.status_code, response.json()["detail"][:17]) == (507, "The disk is full.")
    assert not Photo.objects.exists()
    assert not stored_files(settings)


def test_the_original_is_untouched_and_renditions_are_upright_with_no_metadata(member):
    exif = Image.Exif()
    exif[0x0112], exif[0x010E] = 6, "where I live"
    data = encode(image("cat").resize((3000, 2000)), exif=exif)
    photo = member.send(data).json()
    assert (photo["width"], photo["height"]) == (2000, 3000)
    assert member.get(f"/api/v1/photos/{photo['id']}/original").getvalue() == data
    for url, height in ((photo["thumbnail"], 512), (photo["url"], 1920)):
        rendition = member.get(url, HTTP_ACCEPT="image/*").getvalue()
        assert Image.open(io.BytesIO(rendition)).size == (round(height * 2 / 3), height)
        assert b"where I live" not in rendition


def test_one_members_backlog_does_not_hold_up_another(member, other):
    backlog = [member.send(jpeg("cat", shot)).json()["id"] for shot in range(3)]
    late = other.send(jpeg("coffee")).json()["id"]
    order = []
    while job := runner.next_job():
        order.append(Job.objects.get(pk=job).subject)
        runner.run(job)
    # First tags for all, and only then the features that nobody is waiting for.
    assert order == [backlog[0], late, *backlog[1:], *backlog, late]


def test_lists_are_paged_newest_first(member):
    ids = [member.send(jpeg("cat", shot)).json()["id"] for shot in range(3)]
    first = member.get("/api/v1/photos?limit=2").json()
    second = member.get(first["next"]).json()
    assert [photo["id"] for photo in first["results"] + second["results"]] == ids[::-1]
    assert (set(second), second["next"]) == ({"results", "next"}, None)


def test_deleting_ends_the_lesson_and_emptying_the_bin_removes_the_files_and_the_embedding(member, settings):
    kept = member.upload("cat")
    before = stored_files(settings)
    example = member.upload("cat", 1)
    member.answer(example, "quorvex")
    assert "quorvex" in member.tags(kept)
    assert member.delete(f"/api/v1/photos/{example}").status_code == 204
    assert "quorvex" not in member.tags(kept)
    assert member.delete("/api/v1/bin").status_code == 204
    assert (tagger().indexed(), set(stored_files(settings))) == ({kept}, set(before))


def test_only_admins_change_what_a_shared_dataset_holds(member, admin, shared):
    photo = shared({"cat": "pet"})["cat0.jpg"]
    assert member.send(jpeg("coffee"), dataset="shared").status_code == 403
    assert member.delete(f"/api/v1/photos/{photo}").status_code == 403
    assert admin.send(jpeg("coffee"), dataset="shared").json()["dataset"] == "shared"


@pytest.mark.parametrize(
    "path",
    ["photos/x", f"photos/{10**30}", "photos?id=x", f"photos?id={10**30}", "photos?cursor=cD1hYmM=", "datasets/x"],
)
def test_malformed_addresses_get_a_plain_answer(member, path):
    response = member.get(f"/api/v1/{path}")
    assert response.status_code in (400, 404)
    assert response.json()["detail"]
