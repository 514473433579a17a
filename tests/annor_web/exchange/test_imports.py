import io
import re
import shutil
import time
from datetime import timedelta
from unittest import mock

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annor_web.exchange import steps, transfers
from annor_web.exchange.importing.datasets import shared_dataset
from annor_web.exchange.importing.photos import import_photos
from annor_web.exchange.importing.storing import Storer
from annor_web.exchange.models import Import
from annor_web.jobs import runner
from annor_web.library import changes
from annor_web.library.models import Dataset, Label, Photo
from annotation.formats.registry import read_collection
from tests.annor_web.exchange.inputs import coco, described, stored, tags, zipped
from tests.photos import jpeg, write_folder

pytestmark = pytest.mark.usefixtures("unindexed")


def test_a_preview_stores_nothing_and_starting_imports_it(bucket, admin, bring, settings):
    files = {"trip/cat.jpg": jpeg("cat"), "trip/a.json": coco("ear"), "trip/notes.pdf": "x", "__MACOSX/._x": "x"}
    row = bring({"download.zip": zipped(files | {"trip/keywords.csv": "file,keywords\ngone.jpg,x"})}, start=False)
    found = row["preview"]
    assert (row["state"], found["photos"], found["regions"], found["missing"]) == ("previewed", 1, 1, ["gone.jpg"])
    assert (found["dataset"], found["passed_over"], Dataset.objects.count()) == ("download", ["notes.pdf"], 0)
    assert b"Import 1 photo" in admin.get(f"/exchange/imports/{row['id']}").content

    assert admin.call("post", f"/imports/{row['id']}/start", dataset="Cats").json()["state"] == "importing"
    runner.drain()
    report = admin.call("get", f"/imports/{row['id']}").json()["report"]
    assert (report["photos"], report["regions"], report["counts"]["skipped"]) == (1, 1, 1)
    assert (tags(), Dataset.objects.get().name) == ([("cat.jpg", "ear")], "Cats")
    assert sorted(path.parts[-3] for path in stored(settings)) == ["originals", "thumbnails"]
    assert not list((settings.HOME / "scratch").iterdir())


def test_a_large_file_comes_in_pieces_in_any_order_and_a_gap_is_named(admin):
    data, row = zipped({"cat.jpg": jpeg("cat")}), admin.call("post", "/imports").json()["id"]

    def send(*offsets):
        for offset in offsets:
            piece = {"file": io.BytesIO(data[offset : offset + 20_000]), "name": "a.zip", "offset": offset}
            assert admin.post(f"/api/v1/imports/{row}/files", piece).status_code == 204
        admin.call("post", f"/imports/{row}/start")
        runner.drain()
        return admin.call("get", f"/imports/{row}").json()

    assert "starts at byte 0" in send(20_000)["error"]
    assert send(*range(0, len(data), 20_000))["report"]["photos"] == 1


@pytest.mark.parametrize(
    "given",
    [
        {"name": "../cat.jpg"},
        {"name": "/tmp/cat.jpg"},
        {"name": "x" * 300},
        {"name": ["a.jpg", "b.jpg"]},
        {"in_place": True},
        {"path": "/"},
        {"path": "relative", "file": []},
        {"path": "/no/such/folder", "file": []},
    ],
)
def test_a_bad_request_is_refused_and_leaves_nothing(admin, settings, given):
    response = admin.post("/api/v1/imports", {"file": io.BytesIO(b"x")} | given)
    assert (response.status_code, Import.objects.count(), stored(settings)) == (400, 0, [])


def test_only_admins_import(member, tmp_path):
    assert member.post("/api/v1/imports", {"path": str(tmp_path)}).status_code == 403
    assert member.get("/exchange").status_code == 403


def test_it_asks_which_column_has_the_keywords(admin, bring):
    row = bring({"set/cat.jpg": jpeg("cat"), "set/keywords.csv": "file,animal,place\ncat.jpg,tabby,sofa"})
    assert (row["state"], row["choices"][:2], Photo.objects.count()) == ("asking", ["animal", "place"], 0)
    admin.call("post", f"/imports/{row['id']}/start", keyword_column="place")
    runner.drain()
    assert tags() == [("cat.jpg", "sofa")]


def test_labels_for_a_name_that_two_photos_share_go_to_neither(bring):
    for subject in ("cat", "coffee"):
        bring({"1.jpg": jpeg(subject)}, dataset="set")
    row = bring({"keywords.csv": "file,keywords\n1.jpg,pet"}, dataset="set")
    assert (tags(), "could be" in row["preview"]["skipped"][0]["reason"]) == ([], True)


def test_copies_keep_all_their_keywords_and_repeating_changes_nothing(bring):
    files = {}
    for folder, name in (("a", "1.jpg"), ("b", "1.jpg"), ("c", "2.jpg")):
        table = f"file,keywords,title\n{name},{folder}{folder},Title {folder}"
        files |= {f"{folder}/{name}": jpeg("cat"), f"{folder}/keywords.csv": table}
    bring(files)
    before = [list(model.objects.values()) for model in (Dataset, Photo, Label)]
    assert [word for _, word in tags()] == ["aa", "bb", "cc"]
    assert bring(files)["report"]["new"] == 0
    assert [list(model.objects.values()) for model in (Dataset, Photo, Label)] == before


def test_embedded_keywords_are_partial_and_details_are_shown(admin, bring):
    bring({"cat.jpg": described(), "coffee.jpg": jpeg("coffee"), "keywords.csv": "file,keywords\ncoffee.jpg,drink"})
    photo = Photo.objects.get(name="cat.jpg")
    assert (photo.covered, photo.dataset.exhaustive, list(admin.tags(photo.pk))) == (False, ["drink"], ["whiskers"])
    assert [admin.photo(photo.pk)[name] for name in ("title", "taken")] == ["<b>Chelsea", "2019-06-01T23:30:00"]
    page = admin.get(f"/photos/{photo.pk}").content.decode()
    assert all(text in page for text in ("&lt;b&gt;Chelsea", "1 June 2019, 23:30"))


def test_new_details_are_announced(bring):
    bring({"cat.jpg": described()}, dataset="set")
    dataset = Dataset.objects.get()
    bring({"keywords.csv": "file,keywords,caption\ncat.jpg,,On the sofa"}, dataset="set")
    assert list(changes.since(dataset, dataset.revision)[1].values_list("title", "caption")) == [
        ("<b>Chelsea", "On the sofa")
    ]


def test_a_members_upload_brings_its_keywords_and_details(member):
    photo = member.send(described()).json()["id"]
    assert (member.tags(photo)["whiskers"]["origin"], member.photo(photo)["title"]) == ("import", "<b>Chelsea")
    assert member.get(f"/api/v1/photos/{photo}/original").getvalue() == described()


def test_a_stopped_import_goes_on(admin, bring, tmp_path, monkeypatch):
    folder = write_folder(tmp_path / "set", {"cat": "pet"}, shots=range(4))
    row = bring(folder, start=False)["id"]

    def stop_at_two(job, done, total, step, report=steps.report):
        report(job, done, total, step)
        if (step, done) == ("Importing", 2):
            shown = admin.call("get", f"/imports/{row}").json()["progress"]
            assert (shown["done"], shown["total"], shown["seconds_left"] > 0) == (2, 4, True)
            admin.call("post", f"/imports/{row}/stop")

    with monkeypatch.context() as patch:
        patch.setattr(steps, "report", stop_at_two)
        patch.setattr("annor_web.exchange.steps.INTERVAL", 0)
        admin.call("post", f"/imports/{row}/start")
        runner.drain()
    assert (b"It was stopped." in admin.get(f"/exchange/imports/{row}").content, len(tags())) == (True, 2)
    admin.call("post", f"/imports/{row}/start")
    runner.drain()
    assert (admin.call("get", f"/imports/{row}").json()["report"]["photos"], Label.objects.count()) == (4, 4)


def test_an_upload_that_nobody_confirms_is_cleared_away(bring, settings):
    bring({"cat.jpg": jpeg("cat")}, start=False)
    transfers.clear_away()
    assert len(stored(settings)) == 1
    Import.objects.update(touched=timezone.now() - timedelta(days=8))
    transfers.clear_away()
    assert (Import.objects.count(), stored(settings)) == (0, [])


def test_the_first_name_of_the_same_bytes_is_the_photos(bring, monkeypatch):
    def late_for_the_first(self, record, take=Storer.take):
        time.sleep(0.2 * (record.name == "a.jpg"))
        return take(self, record)

    monkeypatch.setattr(Storer, "take", late_for_the_first)
    report = bring(dict.fromkeys(("a.jpg", "b.jpg", "c.jpg"), jpeg("cat")))["report"]
    assert list(Photo.objects.values_list("name", "other_names")) == [("a.jpg", ["b.jpg", "c.jpg"])]
    assert report["duplicates"] == [["b.jpg", "a.jpg"], ["c.jpg", "a.jpg"]]


def test_an_import_names_a_dataset_by_the_same_rules_as_the_site(bring):
    row = bring({"cat.jpg": jpeg("cat")}, dataset="a\x1b[2Jb")
    assert ("no control characters" in row["error"], Dataset.objects.count()) == (True, 0)
    bring({"Our \u200etrip/cat.jpg": jpeg("cat")})
    assert Dataset.objects.get().name == "Our trip"


def test_the_report_opens_its_dataset_even_once_that_is_renamed(admin, bring):
    row = bring({"cat.jpg": jpeg("cat")}, dataset="set")
    Dataset.objects.update(name="Cats")
    Dataset.objects.create(name="set", owner=admin.user)
    link = re.search(r'href="([^"]+)">Open the dataset', admin.get(f"/exchange/imports/{row['id']}").text)[1]
    assert "Drop to add to Cats" in admin.get(link).text


@pytest.mark.parametrize(("name", "code_page"), [("北京", "cp936"), ("表", "cp932"), ("größe", "cp437")])
def test_a_zips_names_in_a_local_code_page_are_shown_and_can_be_put_right(admin, bring, name, code_page):
    raw = f"{name}.jpg".encode(code_page)
    data = zipped({"M" * len(raw): jpeg("cat"), "keywords.csv": f"file,keywords\n{name}.jpg,pet"})
    row = bring({"a.zip": data.replace(b"M" * len(raw), raw)}, start=False)
    assert f"If “{raw.decode('cp437')}” looks wrong" in admin.get(f"/exchange/imports/{row['id']}").text
    admin.call("post", f"/imports/{row['id']}/start", code_page=code_page)
    runner.drain()
    assert tags() == [(f"{name}.jpg", "pet")]


@pytest.mark.parametrize("in_place", [False, True])
def test_repeating_an_import_costs_no_queries_for_each_photo(bring, tmp_path, in_place):
    counts = []
    for shots in (1, 6):
        bring(folder := write_folder(tmp_path / str(shots), {"cat": "pet"}, range(shots)), in_place=in_place)
        Photo.objects.update(status="ready", described=True)
        with CaptureQueriesContext(connection) as queries, mock.patch("annor_web.library.intake.take_in") as take_in:
            report = import_photos(
                read_collection(folder), shared_dataset(str(shots)), True, parts=[], in_place=in_place
            )
        assert (report.photos, take_in.called) == (shots, False)
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_importing_again_brings_back_an_original_that_was_lost(admin, bring, settings):
    bring({"cat.jpg": jpeg("cat")})
    Photo.objects.update(status="ready", described=True)
    shutil.rmtree(settings.MEDIA_ROOT / "originals")
    bring({"cat.jpg": jpeg("cat")})
    assert admin.get(f"/api/v1/photos/{Photo.objects.get().pk}/original").getvalue() == jpeg("cat")
