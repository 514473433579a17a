import stat
import zipfile

import pytest

from annotation.formats import archive
from annotation.formats.archive import unpack
from annotation.formats.records import FormatError
from annotation.formats.registry import read_collection


def pack(path, entries, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as packed:
        for name, content in entries.items():
            packed.writestr(name, content)
    return path


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


def test_names_in_any_script_survive_and_litter_does_not(tmp_path):
    names = ["猫/é.jpg", "a\\b.jpg", "MMMMMM.jpg", "__MACOSX/._é.jpg", "a/.DS_Store", "empty/"]
    path = pack(tmp_path / "a.zip", dict.fromkeys(names, ""))
    path.write_bytes(path.read_bytes().replace(b"MMMMMM", "北京".encode()))  # UTF-8 without its flag, as on macOS.
    assert (unpack(path, tmp_path / "out"), files(tmp_path / "out")) == ([], ["a/b.jpg", "北京.jpg", "猫/é.jpg"])


def test_nothing_leaves_the_folder_or_overwrites_another_file(tmp_path):
    link = zipfile.ZipInfo("link")
    link.external_attr = stat.S_IFLNK << 16
    bad = ["../up.jpg", "a/../../up.jpg", "..\\up.jpg", f"{tmp_path}/up.jpg", "C:\\up.jpg", link, "./a.jpg", "a.jpg/b"]
    skipped = unpack(pack(tmp_path / "a.zip", {"a.jpg": "first"} | dict.fromkeys(bad, "..")), tmp_path / "out")
    assert (len(skipped), files(tmp_path)) == (len(bad), ["a.zip", "out/a.jpg"])
    assert (tmp_path / "out/a.jpg").read_text() == "first"


def test_a_damaged_entry_is_named_and_the_rest_are_kept(tmp_path):
    path = pack(tmp_path / "a.zip", {"a.jpg": "spoilt", "b.jpg": "sound"}, zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b"spoilt", b"SPOILT"))
    assert ([each.file for each in unpack(path, tmp_path / "out")], files(tmp_path / "out")) == (["a.jpg"], ["b.jpg"])
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(FormatError, match="cut off"):
        unpack(path, tmp_path / "other")


def test_a_zip_or_workbook_past_a_limit_is_refused_before_it_is_unpacked(tmp_path, monkeypatch):
    path = pack(tmp_path / "a.xlsx", {"zeros": bytes(archive.ALWAYS_BYTES + 1)})
    with pytest.raises(FormatError, match="100 times its own size"):
        unpack(path, tmp_path / "out")
    with pytest.raises(FormatError, match="100 times its own size"):
        read_collection(path)
    monkeypatch.setattr(archive, "MAX_FILES", 2)
    with pytest.raises(FormatError, match="3 files"):
        unpack(pack(path, dict.fromkeys("abc", "")), tmp_path / "out")
    assert files(tmp_path) == ["a.xlsx"]


def test_a_code_page_that_does_not_fit_is_named(tmp_path):
    path = pack(tmp_path / "a.zip", {"MMMMM.jpg": ""})
    path.write_bytes(path.read_bytes().replace(b"MMMMM", "кошка".encode("cp866")))
    assert archive.legacy_name(path, "cp866") == "кошка.jpg"
    with pytest.raises(FormatError, match="not in the code page cp936"):
        unpack(path, tmp_path / "out", code_page="cp936")


def test_a_zip_that_has_lost_its_start_is_refused(tmp_path):
    path = pack(tmp_path / "a.zip", {"a.jpg": "first"})
    path.write_bytes(path.read_bytes()[10:])
    with pytest.raises(FormatError, match="cut off"):
        unpack(path, tmp_path / "out")
