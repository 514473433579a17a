import csv
import io
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.formats.records import FormatError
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


def test_a_table_named_directly_brings_only_its_photos(tmp_path):
    read(tmp_path, CLEAN, ["a.jpg", "b.jpg", "c.jpg"])
    assert keywords(read_collection((tmp_path / "keywords.csv").rename(tmp_path / "mine.csv"))) == EXPECTED


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("", "no header row"),
        ("file,rating\na.jpg,5", "no header row"),
        ("file,keywords,date\na.jpg,cat,dog,2020", "line 2: more cells"),
        ("file,tags,labels\na.jpg,x,y", "“tags” or “labels”"),
        ('file,keywords\na.jpg,"sky\nb.jpg,sea\n', "line 2: a quotation mark"),
    ],
)
def test_an_unclear_table_is_refused_with_the_cause(tmp_path, table, cause):
    with pytest.raises(FormatError, match=cause):
        read(tmp_path, table)


def test_vocabulary(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("# animals\r\nCat\r\n\r\n polar  bear \r\ncat\r\nsky, sea", "utf-16")
    assert read_vocabulary(path) == ["cat", "polar bear", "sky", "sea"]
    path.write_text("\n")
    with pytest.raises(FormatError, match="has 0 words"):
        read_vocabulary(path)


@pytest.mark.parametrize(("word", "encoding"), [("北京", "gbk"), ("кошка", "cp1251"), ("ねこ", "shift_jis")])
def test_another_encoding_is_refused_rather_than_garbled(tmp_path, word, encoding):
    with pytest.raises(FormatError, match="Save it as UTF-8"):
        read(tmp_path, f"file,keywords\na.jpg,{word}", encoding=encoding)


def test_a_row_for_a_missing_photo_does_not_label_its_namesake(tmp_path):
    found = read(tmp_path, "file,keywords\na.jpg,cat\ntrip/a.jpg,beach", ["a.jpg"])
    assert (keywords(found), [each.file for each in found.skipped]) == ({"a.jpg": ["cat"]}, ["trip/a.jpg"])


def test_linked_folders_are_read_once(tmp_path):
    read(tmp_path / "real", CLEAN)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/linked").symlink_to("../real")
    (tmp_path / "in/circle").symlink_to(".")
    assert keywords(read_collection(tmp_path / "in")) == {f"linked/{name}": words for name, words in EXPECTED.items()}
