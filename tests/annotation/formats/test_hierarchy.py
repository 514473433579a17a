import openpyxl
import pytest

from annotation.evaluation.broader import read_broader, score_broader
from annotation.formats.hierarchy import read_hierarchy
from annotation.formats.records import FormatError

PARENTS = {"cat": "animal", "tiger": "cat", "dog": "animal"}


def read(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "words.csv").write_text(text, encoding)
    return read_hierarchy(path, path.name)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "parent,child\nanimal,cat\ncat,tiger\nanimal,dog\n",
        "Our words\n\nTerm;Broader term;Notes\r\nAnimal;;top\r\nCat;Animal;\r\nTiger;Cat;a, b\r\nDog;Animal;\r\n",
        "id,name,parent_id\n1,animal,\n2,cat,1\n3,tiger,2\n4,dog,1\n",
        'parent,children\nanimal,"cat, dog"\ncat,tiger\n',
        "animal,cat\ncat,tiger\nanimal,dog\n",
        "Level 1,Level 2,Level 3,Notes\nanimal,cat,tiger,striped\nanimal,dog,dog,\n",
        "Level 3,Level 2,Level 1\ntiger,cat,animal\n,dog,animal\n",
        "Category,Subcategory,Keyword\nanimal,cat,tiger\n,,\n,dog,\n",
        "animal\n\tcat\n\t\ttiger\n\tdog\n",
        "animal\n  cat\n    tiger\n  dog\n",
        " animal > cat > tiger \nanimal > dog\n",
        "path,count\nanimal|cat|tiger,3\nanimal|dog,4\n",
        "/animal/cat/tiger\n/animal/dog\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == PARENTS


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (("Child", "Parent"), *PARENTS.items()):
        book.active.append(row)
    book.save(tmp_path / "words.xlsx")
    assert read_hierarchy(tmp_path / "words.xlsx", "words.xlsx") == PARENTS


def test_a_row_with_the_word_child_is_no_header(tmp_path):
    assert read(tmp_path, "person,child\nchild,baby\n") == {"child": "person", "baby": "child"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("parent,child\na,b\nb,c\nc,a\n", "cycle: .*“a” is under “c” on line 4"),
        ("a > b\nc > b\n", "line 2: “b” is under “c”, but under “a” on line 1"),
        ("tiger\nlion\n", "puts 0 words"),
        ("", "puts 0 words"),
        (f"a,{'b' * 101}", "line 1: A tag has at most"),
        ("id,name,parent id\n1,cat,7\n", "line 2: no row has the id “7”"),
    ],
)
def test_faults_are_named(tmp_path, text, cause):
    with pytest.raises(FormatError, match=cause):
        read(tmp_path, text)


def test_broader_words_are_scored_by_their_keywords(tmp_path):
    (path := tmp_path / "broader.csv").write_text("word,keywords\nPet,cat;dog\nfish,cod\n")
    scores = [{"pet": 0.9}, {"pet": 0.5}, {"pet": 0.1}]
    assert score_broader(read_broader(path), [["cat"], ["sky"], ["dog"]], scores) == {"pet": 0.8333}
