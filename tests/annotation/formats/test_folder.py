import csv
import io
import tempfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.formats.records import AmbiguousColumnError, Details, FormatError, ReadOptions
from annotation.formats.registry import read_collection
from annotation.formats.vocabulary import read_vocabulary
from annotation.lexicon.words import clean_word

CLEAN = "file,keywords\na.jpg,sky;café\nb.jpg,polar bear\n"
EXPECTED = {"a.jpg": ["sky", "café"], "b.jpg": ["polar bear"]}


def read(folder, table, names=("a.jpg", "b.jpg"), encoding="utf-8"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    (folder / "keywords.csv").write_bytes(table.encode(encoding))
    return read_collection(folder)


def keywords(collection):
    return {photo.name: photo.keywords for photo in collection.photos}


@pytest.mark.parametrize(
    "table",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(";", ","),
        CLEAN.replace(",", " , ").replace(";", " ; "),
        CLEAN.upper(),
        CLEAN.replace("é", "e\u0301"),
        "My photos, 2026\n\n" + CLEAN.replace("\n", "\n,\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.partition("\n")[2],
        'Notes,Tags,File name\nnice,"Sky, Café",a.jpg\n,Polar  bear,b.jpg',
        "image,tag\na.jpg,sky\na.jpg,café\na.jpg,sky\nimage,tag\nb.jpg,polar bear",
        "SourceFile,Keywords,Subject\n./a.jpg,sky,café\n./b.jpg,,polar bear",
        "file,keywords,,\na.jpg,sky;café,,a note\nb.jpg,polar bear,,",
        "file,keyword 1,keyword 2\na,sky,café\nb,polar bear,",
        "file,keywords\nC:\\Photos\\a.jpg,sky|café\n./b.jpg,polar bear;",
        "Aufnahme;Motiv\na.jpg;sky,café\nb.jpg;polar bear",
        "Photos, 2026\nScan,What it shows,Notes\na,sky;café,good\nb,polar bear,",
        "file,sky,café,polar bear\na.jpg,1.0E+00,１,0.0\nb.jpg,-1,n/a,TRUE",
        "file,keywords\na.jpg,sky;café\nb.jpg,polar bear\nb.jpg,#N/A",
        "file,sky,café,polar bear\na.jpg,1,1,0\nb.jpg,0,0,1",
        ",image,Sky,Café,Polar bear,split\n0,a.jpg,x,X,,train\n1,b.jpg,,,x,test",
        "id,file,Keywords (comma separated)\n1,a.jpg,\"['sky', 'café']\"\n2,b.jpg,polar bear",
    ],
)
def test_tables_as_people_save_them_give_the_same_labels(tmp_path, table):
    found = read(tmp_path, table)
    assert (keywords(found), found.skipped) == (EXPECTED, [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    assert keywords(read(tmp_path, CLEAN, encoding=encoding)) == EXPECTED


WORDS = st.text(st.characters(categories=["L", "N"], include_characters="\"'-=<&"), min_size=1, max_size=8)


@given(st.lists(WORDS.map(clean_word), unique=True, max_size=5), st.sampled_from(",;\t"), st.sampled_from([0, 1]))
def test_what_a_csv_writer_writes_is_read_back(words, delimiter, quoting):
    table = io.StringIO()
    writer = csv.writer(table, delimiter=delimiter, quoting=quoting)
    writer.writerows([["file", "keywords"], ["猫, 1.jpg", ";".join(words)]])
    with tempfile.TemporaryDirectory() as folder:
        assert keywords(read(Path(folder), table.getvalue(), ["猫, 1.jpg"])) == {"猫, 1.jpg": words}


def test_bad_rows_are_named_and_good_ones_kept(tmp_path):
    table = f"file,keywords\ngone.jpg,x\n1.jpg,x\nx/1.jpg,sea;{'y' * 200}\n,x\n"
    found = read(tmp_path, table, ["x/1.jpg", "y/1.jpg"])
    assert keywords(found) == {"x/1.jpg": ["sea"], "y/1.jpg": []}
    causes = ["line 2: there is no such", "line 3: it could be x/1.jpg or y/1.jpg", "line 4: A tag has", "line 5: no"]
    assert all(cause in skipped.reason for cause, skipped in zip(causes, found.skipped, strict=True))


def test_a_row_cannot_name_a_file_outside_the_folder(tmp_path):
    (tmp_path / "secret.jpg").touch()
    found = read(tmp_path / "in", f"file,keywords\n../secret.jpg,x\n{tmp_path}/secret.jpg,x", ["a.jpg"])
    assert (keywords(found), len(found.skipped)) == ({"a.jpg": []}, 2)


def test_litter_is_ignored_and_other_files_are_named(tmp_path):
    found = read(tmp_path, CLEAN, ["a.jpg", "b.jpg", "__MACOSX/a.jpg", "._a.jpg", ".DS_Store", "clip.mov"])
    assert (keywords(found), found.passed_over) == (EXPECTED, ["clip.mov"])


def test_each_folder_has_its_own_table(tmp_path):
    read(tmp_path / "one", "file,keywords\na.jpg,sea", ["a.jpg"])
    read(tmp_path / "two", "file,keywords\na.jpg,sky", ["a.jpg"])
    assert keywords(read_collection(tmp_path)) == {"one/a.jpg": ["sea"], "two/a.jpg": ["sky"]}


def test_a_table_does_not_reach_a_namesake_in_another_folder(tmp_path):
    read(tmp_path / "one", "file,keywords\nb.jpg,sea\n../two/c.jpg,sky", ["a.jpg", "../two/b.jpg", "../two/c.jpg"])
    found = read_collection(tmp_path)
    assert (keywords(found), found.missing) == ({"one/a.jpg": [], "two/b.jpg": [], "two/c.jpg": ["sky"]}, ["b.jpg"])


def test_a_row_of_totals_does_not_hide_its_columns(tmp_path):
    found = read(tmp_path, "Scan,sky,sea\n,(0/1),(0/1)\na.jpg,1,0\nb.jpg,1,1\nTotal,2,1")
    assert keywords(found) == {"a.jpg": ["sky"], "b.jpg": ["sky", "sea"]}


def test_a_table_named_directly_brings_only_its_photos(tmp_path):
    read(tmp_path, CLEAN, ["a.jpg", "b.jpg", "c.jpg"])
    assert keywords(read_collection((tmp_path / "keywords.csv").rename(tmp_path / "mine.csv"))) == EXPECTED


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("", "is empty"),
        ("file,rating\na.jpg,5", "no header row"),
    ],
)
def test_an_unreadable_table_is_reported_and_the_rest_is_kept(tmp_path, table, cause):
    read(tmp_path / "good", CLEAN)
    (skipped,) = (found := read(tmp_path, table, ["c.jpg", "a.jpg"])).skipped
    assert (skipped.file, cause in skipped.reason) == ("keywords.csv", True)
    assert keywords(found)["good/b.jpg"] == ["polar bear"]
    with pytest.raises(FormatError, match=cause):
        read_collection(tmp_path / "keywords.csv")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("file,keywords,date\na.jpg,cat,dog,2020\nb.jpg,sea,", "line 2: more cells"),
        ('file,keywords\na.jpg,"sky\nb.jpg,sea\n', "line 2: a quotation mark"),
        ('file,keywords\na.jpg,"sky\nb.jpg,"sea"\n', "line 2: a quotation mark"),
    ],
)
def test_a_broken_row_does_not_take_the_next_with_it(tmp_path, table, cause):
    (skipped,) = (found := read(tmp_path, table)).skipped
    assert (keywords(found), cause in skipped.reason) == ({"a.jpg": [], "b.jpg": ["sea"]}, True)


@pytest.mark.parametrize(
    ("table", "choices"),
    [
        ("file,tags,labels\na.jpg,x,y", ["tags", "labels"]),
        ("Datei;Motiv;Ort\na.jpg;x y;y z", ["Motiv", "Ort", "no keywords"]),
        ("file,title,place\na.jpg,Mine,y z", ["place", "no keywords"]),
        ("file,cat,dog,place\na.jpg,1,0,y z", ["place", "one column a word", "no keywords"]),
    ],
)
def test_an_ambiguous_table_asks_and_takes_any_answer(tmp_path, table, choices):
    with pytest.raises(AmbiguousColumnError) as asked:
        read(tmp_path, table)
    assert asked.value.choices == choices
    answers = [read_collection(tmp_path, ReadOptions(keyword_column=choice)).words for choice in choices]
    assert len({*map(tuple, answers)}) == len(choices)
    with pytest.raises(AmbiguousColumnError):
        read_collection(tmp_path, ReadOptions(keyword_column="missing"))


def test_details_and_dates(tmp_path):
    table = "Accession No.,File,Tags,Title,Description,Copyright,Date\n7,a.jpg,,Sea,Calm,© Us,03/04/1999\n"
    (a, b) = read(tmp_path, table + "8,b.jpg,,,,,25/12/2001 10:30").photos
    assert a.details == Details("Sea", "Calm", "7", "© Us", datetime(1999, 4, 3))
    assert b.details.taken == datetime(2001, 12, 25, 10, 30)
    found = read(tmp_path, table + "8,b.jpg,sky,,,,c. 52")
    assert ["could be first" in each.reason for each in found.skipped] == [True, False]
    assert (found.photos[0].details.title, found.photos[1].keywords) == ("Sea", ["sky"])


def test_a_workbook(tmp_path):
    read(tmp_path, CLEAN)
    (tmp_path / "keywords.csv").unlink()
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Photos")
    rows = [["Our photos"], [], [None, "Photo", "sky", "café", "Polar bear", "Taken"]]
    for row in [*rows, [None, "a.jpg", 1, 1.0, 0, datetime(1950, 2, 3)], [None, "b.jpg", None, False, True]]:
        sheet.append(row)
    book.save(tmp_path / "list.xlsx")
    found = read_collection(tmp_path)
    assert (keywords(found), found.photos[0].details.taken) == (EXPECTED, datetime(1950, 2, 3))
    (tmp_path / "list.xlsx").write_bytes(b"PK")
    assert "list.xlsx is cut off" in read_collection(tmp_path).skipped[0].reason


def test_a_nought_beside_a_keyword_is_a_no_and_a_stray_mark_is_reported(tmp_path):
    photo = read(tmp_path, "ImageID,LabelName,Confidence\na,sky,1\na,sea,0").photos[0]
    assert (photo.keywords, photo.absent) == (["sky"], ["sea"])
    found = read(tmp_path, "file,sky,date\n" + "a.jpg,1,0\n" * 4 + "b.jpg,?,1")
    assert keywords(found) == {"a.jpg": ["sky"], "b.jpg": ["date"]}
    assert "line 6: “?”, under “sky”" in found.skipped[0].reason


def test_folder_names_are_partial_keywords_on_request(tmp_path):
    names = ["Trips/Oslo/a.jpg", "train/cat/b.jpg", "val/cat/c.jpg", "things/train/d.jpg", "DCIM/100CANON/e.jpg"]
    assert read(tmp_path, "file,keywords\na.jpg,oslo", names).words == ["oslo"]
    found = read_collection(tmp_path, ReadOptions(folder_names=True))
    assert (found.words, found.complete_words) == (["cat", "oslo", "things", "train", "trips"], ["oslo"])
    assert (keywords(found)["train/cat/b.jpg"], found.as_truth().words) == (["cat"], ["oslo"])


def test_vocabulary(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("# animals\r\nCat\r\n\r\n polar  bear \r\ncat\r\nsky, sea", "utf-16")
    assert read_vocabulary(path) == ["cat", "polar bear", "sky", "sea"]
    path.write_text("\n")
    with pytest.raises(FormatError, match="has 0 words"):
        read_vocabulary(path)


@pytest.mark.parametrize(("word", "encoding"), [("北京", "gbk"), ("кошка", "cp1251"), ("ねこ", "shift_jis")])
def test_another_encoding_is_refused_rather_than_garbled(tmp_path, word, encoding):
    found = read(tmp_path, f"file,keywords\na.jpg,{word}", encoding=encoding)
    assert (found.words, "Save it as UTF-8" in found.skipped[0].reason) == ([], True)


def test_a_row_for_a_missing_photo_does_not_label_its_namesake(tmp_path):
    found = read(tmp_path, "file,keywords\na.jpg,cat\ntrip/a.jpg,beach", ["a.jpg"])
    assert (keywords(found), [each.file for each in found.skipped]) == ({"a.jpg": ["cat"]}, ["trip/a.jpg"])


def test_linked_folders_are_read_once(tmp_path):
    read(tmp_path / "real", CLEAN)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/linked").symlink_to("../real")
    (tmp_path / "in/circle").symlink_to(".")
    assert keywords(read_collection(tmp_path / "in")) == {f"linked/{name}": words for name, words in EXPECTED.items()}


def test_a_missing_verdict_is_not_a_no(tmp_path):
    (photo,) = read(tmp_path, "file,label,present\na.jpg,sky,NaN\na.jpg,sun,0\na.jpg,sea,1\n", ["a.jpg"]).photos
    assert (photo.keywords, photo.absent) == (["sky", "sea"], ["sun"])


def test_an_empty_sidecar_is_reported_and_says_nothing(tmp_path):
    (tmp_path / "a.jpg.xmp").touch()
    found = read(tmp_path, CLEAN)
    assert ([each.reason for each in found.skipped], found.formats) == (
        ["a.jpg.xmp is empty."],
        {"keywords.csv": "table"},
    )


def test_text_that_fits_no_encoding_is_refused_and_not_patched(tmp_path):
    (tmp_path / "words.txt").write_bytes(b"\xef\xbb\xbfsky\nsun\x81")
    with pytest.raises(FormatError, match="Save it as UTF-8"):
        read_vocabulary(tmp_path / "words.txt")
