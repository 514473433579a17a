"""Which earlier labels an import replaces, and which it leaves."""

import pytest

from annor_web.labelling.models import Region
from annor_web.library.labels import in_force
from annor_web.library.models import Dataset, Label, Photo
from tests.annor_web.exchange.inputs import XMP, coco, described, tags, zipped
from tests.photos import jpeg

pytestmark = pytest.mark.usefixtures("unindexed")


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
