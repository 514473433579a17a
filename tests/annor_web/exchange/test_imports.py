import io
import json
import re
import shutil
import time
import zipfile
from datetime import timedelta
from unittest import mock

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from PIL import ExifTags, Image

from annor_web.exchange import steps, transfers
from annor_web.exchange.importing.datasets import shared_dataset
from annor_web.exchange.importing.photos import import_photos
from annor_web.exchange.importing.storing import Storer
from annor_web.exchange.models import Import
from annor_web.jobs import runner
from annor_web.labelling.models import Region
from annor_web.library import changes
from annor_web.library.labels import in_force
from annor_web.library.models import Dataset, Label, Photo
from annotation.formats.registry import read_collection
from tests.photos import encode, image, jpeg, write_folder

pytestmark = pytest.mark.usefixtures("unindexed")

XMP = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:subject><rdf:Bag><rdf:li>Whiskers</rdf:li></rdf:Bag></dc:subject>
<dc:title><rdf:Alt><rdf:li xml:lang="x-default">&lt;b&gt;Chelsea</rdf:li></rdf:Alt></dc:title>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


def described():
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2019:06:01 23:30:00"
    return encode(image("cat"), xmp=XMP, exif=exif)


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def coco(*words, name="cat.jpg"):
    return json.dumps(
        {
            "images": [{"id": 1, "file_name": name}],
            "categories": [{"id": number, "name": word} for number, word in enumerate(words)],
            "annotations": [{"image_id": 1, "category_id": n, "bbox": [5, 5, 20, 20]} for n in range(len(words))],
        }
    )


def tags():
    return sorted(set(in_force().filter(present=True).values_list("photo__name", "word")))


def stored(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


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


def test_a_corrected_file_replaces_what_it_said_however_it_arrives(bucket, bring, tmp_path):
    (tmp_path / "set").mkdir()
    for name, data in {
        "cat.jpg": jpeg("cat"),
        "a.json": coco("eer", "eye").encode(),
        "b.json": coco("paw").encode(),
    }.items():
        (tmp_path / "set" / name).write_bytes(data)
    bring(tmp_path / "set")
    row = bring({"a.json": coco("ear", "eye")}, dataset="SET")
    assert (row["preview"]["labels_only"], row["preview"]["replaces"], row["report"]["withdrawn"]) == (
        True,
        ["a.json"],
        1,
    )
    words = ["ear", "eye", "paw"]
    assert [word for _, word in tags()] == Dataset.objects.get().exhaustive == words
    assert sorted(Region.objects.filter(withdrawn=None).values_list("word", flat=True)) == words
    bring({"x.zip": zipped({"annotations/a.json": coco()})}, dataset="set")
    assert (tags(), Region.objects.filter(withdrawn=None).count()) == ([("cat.jpg", "paw")], 1)


def test_a_label_file_that_cannot_be_read_withdraws_nothing(bring):
    files = {"train/cat.jpg": jpeg("cat"), "val/cup.jpg": jpeg("coffee"), "val/a.json": coco("rim", name="cup.jpg")}
    bring(files | {"train/a.json": coco("ear")})
    bring(files | {"train/a.json": coco("ear")[:-9]})
    assert tags() == [("train/cat.jpg", "ear"), ("val/cup.jpg", "rim")]


def test_a_table_speaks_only_of_its_own_photos(bring):
    for subject in ("cat", "coffee"):
        table = f"file,keywords\n{subject}.jpg,{subject}"
        bring({f"{subject}.jpg": jpeg(subject), "keywords.csv": table}, dataset="set")
    bring({"keywords.csv": "file,keywords\ncat.jpg,"}, dataset="set")
    assert tags() == [("coffee.jpg", "coffee")]
    assert list(Photo.objects.filter(covered=True).values_list("name", flat=True)) == ["coffee.jpg"]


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


def test_a_corrected_sidecar_replaces_its_keywords_and_leaves_the_folders(bring):
    files = {"set/pets/cat.jpg": jpeg("cat"), "set/coffee.jpg": jpeg("coffee")}
    bring(files | {"set/pets/cat.xmp": XMP}, folder_names=True)
    bring(files | {"set/pets/cat.xmp": XMP.replace(b"Whiskers", b"Paws")})
    assert [word for _, word in tags()] == ["paws", "pets"]


def test_each_of_two_tables_is_corrected_alone(bring):
    tables = {f"set/{name}.csv": f"file,keywords\ncat.jpg,{name};both" for name in ("first", "second")}
    bring(tables | {"set/cat.jpg": jpeg("cat")})
    bring({"second.csv": "file,keywords\ncat.jpg,third"}, dataset="set")
    assert [word for _, word in tags()] == ["both", "first", "third"]


def folder_of(place, **keywords):
    table = "file,keywords\n" + "".join(f"{subject}.jpg,{word}\n" for subject, word in keywords.items() if word)
    return {f"{place}{subject}.jpg": jpeg(subject) for subject in keywords} | {f"{place}keywords.csv": table}


@pytest.mark.parametrize(("one", "other"), [("trip/", "garden/"), ("photos/", "photos/"), ("", "")])
def test_another_folders_table_keeps_the_first_ones_keywords(bring, one, other):
    bring(folder_of(one, cat="pet", coffee="drink"), dataset="set")
    row = bring(folder_of(other, cat="taby", rocket="sky"), dataset="set")
    assert (row["preview"]["replaces"], [word for _, word in tags()]) == ([], ["pet", "taby", "drink", "sky"])
    bring({"fixed (1).zip": zipped(folder_of(other, cat="tabby", rocket="sky"))}, dataset="set")
    bring(folder_of(one, cat="pet", coffee="drink"), dataset="set")
    assert ([word for _, word in tags()], Label.objects.count()) == (["pet", "tabby", "drink", "sky"], 5)


def test_repeating_an_import_does_not_confuse_a_table_with_its_subfolders(bring):
    files = folder_of("", cat="pet") | folder_of("more/", coffee="drink", rocket="sky")
    bring(files)
    assert (bring(files)["report"]["withdrawn"], Label.objects.count()) == (0, 3)


def test_a_table_that_could_correct_either_of_two_withdraws_nothing_and_says_so(admin, bring):
    bring(folder_of("best/", cat="pet"), dataset="set")
    every = folder_of("all/", cat="tabby", coffee="drink", rocket="sky")
    row = bring(every, dataset="set", start=False)
    assert b"not taken for a correction" in admin.get(f"/exchange/imports/{row['id']}").content
    bring(every, dataset="set")
    bring(folder_of("other/", cat="paw", astronaut="suit", motorcycle="wheel"), dataset="set")
    Label.objects.filter(word="pet").delete()
    report = bring({"keywords.csv": "file,keywords\ncat.jpg,fur"}, dataset="set")["report"]
    said = [word for name, word in tags() if name == "cat.jpg"]
    assert (report["namesakes"], said) == (["keywords.csv"], ["fur", "paw", "tabby"])


def test_a_corrected_file_in_a_renamed_folder_replaces_its_tags_and_regions(bring):
    for folder, words in (("set", ("eer", "eye")), ("set v2", ("ear", "eye")), ("final", ("ear",))):
        row = bring({f"{folder}/cat.jpg": jpeg("cat"), f"{folder}/annotations/a.json": coco(*words)}, dataset="set")
    assert (row["preview"]["replaces"], row["report"]["withdrawn"]) == (["annotations/a.json"], 1)
    assert (tags(), Region.objects.get(withdrawn=None).word) == ([("cat.jpg", "ear")], "ear")


def test_another_labelling_of_the_same_photos_is_no_correction(bring):
    bring(folder_of("things/", cat="pet", coffee="drink"), dataset="set")
    row = bring(folder_of("colours/", cat="grey", coffee="brown"), dataset="set")
    assert (row["preview"]["replaces"], row["report"]["namesakes"]) == ([], ["keywords.csv"])
    bring(folder_of("colours v2/", cat="ginger", coffee="brown"), dataset="set")
    assert {word for _, word in tags()} == {"pet", "drink", "ginger", "brown"}


def test_a_split_that_comes_beside_an_earlier_one_can_still_be_corrected(bring):
    train, test = folder_of("train/", cat="pet", coffee="drink"), folder_of("test/", rocket="skye")
    bring(train, dataset="set")
    assert bring(train | test, dataset="set")["preview"]["replaces"] == ["train/keywords.csv"]
    bring(folder_of("test/", rocket="sky"), dataset="set")
    assert {word for _, word in tags()} == {"pet", "drink", "sky"}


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


def test_albums_that_share_a_photo_keep_the_keywords_of_both_sidecars(bring):
    for album, other in (("trip", "coffee"), ("garden", "rocket")):
        sidecar = XMP.replace(b"Whiskers", album.encode())
        files = {f"{album}/{subject}.jpg": jpeg(subject) for subject in ("cat", other)}
        bring(files | {f"{name}.xmp": sidecar for name in files}, dataset="set")
    assert [word for name, word in tags() if name == "cat.jpg"] == ["garden", "trip"]


def test_a_region_taken_out_of_an_export_takes_its_tag_with_it(admin, bring, take):
    bring({"cat.jpg": jpeg("cat"), "a.json": coco("ear", "eye"), "keywords.csv": "file,keywords\ncat.jpg,pet"})
    _, exported = take(admin, "coco")
    files = {name: exported.read(name) for name in exported.namelist()}
    bring(files, dataset="copy")
    bring(files | {"instances.json": coco("ear")}, dataset="copy")
    assert {*in_force().filter(photo__dataset__name="copy").values_list("word", flat=True)} == {"ear", "pet"}


def test_the_report_opens_its_dataset_even_once_that_is_renamed(admin, bring):
    row = bring({"cat.jpg": jpeg("cat")}, dataset="set")
    Dataset.objects.update(name="Cats")
    Dataset.objects.create(name="set", owner=admin.user)
    link = re.search(r'href="([^"]+)">Open the dataset', admin.get(f"/exchange/imports/{row['id']}").text)[1]
    assert "Drop to add to Cats" in admin.get(link).text


def test_a_row_that_is_removed_is_withdrawn_and_one_that_is_broken_is_not(bring):
    files = folder_of("set/", cat="pet", coffee="drink", rocket="")
    bring(files)
    table = "file,keywords,title\ncoffee.jpg,drink,cup,Mine\nrocket.jpg,sky,"
    bring(
        {"download.zip": zipped({name[4:]: data for name, data in files.items()} | {"keywords.csv": table})},
        dataset="set",
    )
    assert tags() == [("coffee.jpg", "drink"), ("rocket.jpg", "sky")]


def test_the_photos_own_metadata_never_undoes_a_tables_corrections(admin, bring):
    bring(
        {"cat.jpg": described(), "keywords.csv": "file,keywords,absent,title\ncat.jpg,pet,whiskers,Mine"}, dataset="set"
    )
    bring({"a.json": coco("ear")}, dataset="set")
    assert (Photo.objects.get().title, [word for _, word in tags()]) == ("Mine", ["ear", "pet"])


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
