from datetime import timedelta

import pytest
from django.utils import timezone

from annor_web.exchange import transfers
from annor_web.exchange.exporting.job import MAX_KEPT
from annor_web.exchange.models import Export
from annor_web.jobs import runner
from annor_web.labelling import regions
from annor_web.library import labels
from annor_web.library.models import Photo
from annotation.formats.registry import WRITERS, read_collection
from tests.photos import jpeg, write_folder
from tests.shapes import region


def read(archive, tmp_path):
    archive.extractall(folder := tmp_path / str(id(archive)))
    return {photo.path.name: photo for photo in read_collection(folder).photos}


def everything(archive):
    return b"".join(map(archive.read, archive.namelist()))


@pytest.fixture
def pets(admin, bring, tmp_path, unindexed):
    folder = write_folder(tmp_path / "pets", {"cat": "pet;dog", "coffee": ""})
    bring(folder)
    cat = Photo.objects.get(name="cat0.jpg")
    admin.call("put", f"/photos/{cat.pk}/regions", regions=[region("ear"), region("dog")])
    admin.answer(cat.pk, "dog", False)
    Photo.objects.filter(pk=cat.pk).update(title="Chelsea", rights="CC0")
    return cat


@pytest.mark.parametrize("format", sorted(set(WRITERS) - {"visterms"}))
def test_what_is_exported_imports_again(bucket, admin, pets, take, bring, format):
    _, archive = take(admin, format, dataset="pets")
    report = bring({"back.zip": archive.fp.getvalue()})["report"]
    assert (report["photos"], report["skipped"]) == (2, [])
    back = Photo.objects.get(dataset__name="back", sha256=pets.sha256)
    assert [word for word, label in sorted(labels.standing(back).items()) if label.present] == ["ear", "pet"]
    assert (back.title, back.rights) == ("Chelsea", "CC0")
    if format not in ("csv", "xmp"):
        (row,), (was,) = regions.standing(back), regions.standing(pets)
        assert row.outline.shape.symmetric_difference(was.outline.shape).area < 1


def test_a_campaigns_export_has_its_results_alone(admin, member, pets, launch, worker, take, tmp_path):
    Photo.objects.exclude(pk=pets.pk).delete()
    campaign = launch([worker], photos=0, dataset="pets", word_source="fixed", words=["cow"])
    worker.label(campaign)
    (photo,) = read(take(admin, "coco", campaign=campaign)[1], tmp_path).values()
    assert (sorted(photo.keywords), sorted(each.outline.word for each in photo.regions)) == (["cow", "ear"],) * 2
    assert member.call("post", "/exports", format="coco", campaign=campaign).status_code == 403


def test_a_search_can_be_exported(member, shared, take, tmp_path):
    shared({"cat": "quorvex", "rocket": "launch"})
    made, archive = take(member, search="q=quorvex")
    assert (made["name"], list(read(archive, tmp_path))) == ("Search for quorvex", ["cat0.jpg"])
    assert b'data-field="search" value="q=quorvex"' in member.get("/export?search=q%3Dquorvex").content


def test_suggestions_come_on_request_and_never_come_back_as_labels(member, take, tmp_path):
    member.upload("coffee")
    assert take(member)[0]["report"]["suggestions"] == 0
    made, archive = take(member, suggestions=True)
    assert made["report"]["suggestions"] > 0
    assert read(archive, tmp_path)["coffee0.jpg"].keywords == []


def test_a_member_exports_only_what_they_see_and_nobody_else_gets_it(admin, member, other, worker, pets, take):
    member.answer(member.send(jpeg("rocket"), "quorvex.jpg").json()["id"], "quorvex")
    made, archive = take(member)
    assert (made["report"]["photos"], b"quorvex" in everything(archive)) == (3, True)
    assert [person.get(made["url"]).status_code for person in (other, admin, worker)] == [404, 404, 403]
    for person in (other, admin):
        assert b"quorvex" not in everything(take(person)[1])
    assert other.call("post", "/exports", format="csv", dataset="member’s uploads").status_code == 404


def test_an_export_of_nothing_says_so(member):
    made = member.call("post", "/exports", format="csv").json()["id"]
    runner.drain()
    assert member.get(f"/api/v1/exports/{made}/download").json() == {"detail": "There are no photos to export."}


def test_exports_are_limited_and_cleared_away(member, pets, take, settings):
    url = take(member)[0]["url"]
    statuses = [member.call("post", "/exports", format="csv").status_code for _ in range(MAX_KEPT)]
    assert statuses == [201] * (MAX_KEPT - 1) + [400]
    Export.objects.update(touched=timezone.now() - timedelta(hours=25))
    transfers.clear_away()
    assert (member.get(url).status_code, Export.objects.count()) == (404, MAX_KEPT - 1)
    assert not list((settings.MEDIA_ROOT / "exports").iterdir())
