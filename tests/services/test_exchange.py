import shutil

from tests.photos import jpeg, write_folder
from tests.support import Home


def test_preview_import_back_up_restore_and_export(home, tmp_path):
    folder = write_folder(tmp_path / "set", {"cat": "quorvex", "coffee": "drink"})
    packed = shutil.make_archive(tmp_path / "trip", "zip", folder)
    (found,) = home.json("import", packed, "--preview")
    assert (found["dataset"], found["photos"], found["in_dataset"]) == ("trip", 2, 0)
    assert not (home.folder / "photos").exists()
    assert home.json("import", packed) == [{"photos": 2, "regions": 0, "skipped": []}]

    backup, new = tmp_path / "annor.backup", Home(tmp_path / "new")
    assert home.json("backup", backup)[0]["photos"] == 2
    assert "exists already" in home.run("backup", backup).stderr
    assert new.json("restore", backup) == [{"photos": 2, "users": 0, "queued": 0, "without_original": 0}]
    (written,) = new.json("export", tmp_path / "out", "--format", "csv", "--dataset", "Trip")
    assert (written["photos"], written["keywords"]) == (2, 2)
    assert "quorvex" in (tmp_path / "out/keywords.csv").read_text()


def test_tag_writes_sidecars_and_leaves_a_damaged_one_alone(home, tmp_path):
    folder = write_folder(tmp_path / "set", {"cat": "", "coffee": ""})
    (folder / "coffee0.jpg.xmp").write_text("<broken")
    (answer,) = home.json("tag", folder, "--write-xmp", code=1)
    assert answer["tags"][0]["tag"] in (folder / "cat0.jpg.xmp").read_text()
    assert ((folder / "coffee0.jpg.xmp").read_text(), (folder / "cat0.jpg").read_bytes()) == ("<broken", jpeg("cat"))
