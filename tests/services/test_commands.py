import json
import shutil
import sqlite3
import subprocess
import sys

import numpy as np

from annor_web.home import SERVER_SETTINGS
from tests.photos import jpeg, write_folder
from tests.scene import DOT, SLAB, scene_jpeg
from tests.support import wait_for

KEYWORDS = {"cat": "quorvex;pet", "coffee": "drink", "rocket": "launch"}


def query(home, sql, file="annor.sqlite3"):
    with sqlite3.connect(home.folder / file) as db:
        return db.execute(sql).fetchall()


def test_import_then_tag(home, tmp_path):
    folder = write_folder(tmp_path / "set", KEYWORDS, shots=(1, 2))
    assert home.json("import", folder) == [{"photos": 6, "regions": 0, "skipped": []}]
    photo = tmp_path / "new.jpg"
    photo.write_bytes(jpeg("cat"))
    (answer,) = home.json("tag", photo)
    assert (answer["file"], answer["width"], answer["height"]) == (str(photo), 451, 300)
    assert {each["tag"] for each in answer["tags"][:2]} == {"quorvex", "pet"}
    assert "quorvex" in home.run("tag", photo).stdout

    (tmp_path / "words.txt").write_text("Drink\nlaunch\nkitten\n")
    (answer,) = home.json("tag", photo, "--top", 2, "--vocabulary", tmp_path / "words.txt")
    assert (len(answer["tags"]), answer["tags"][0]["tag"]) == (2, "kitten")
    assert query(home, "SELECT count(*) FROM library_photo") == [(6,)]


def test_bad_files_are_named_and_the_rest_goes_on(home, tmp_path):
    folder = write_folder(tmp_path / "set", {"cat": "pet"})
    bad = {"cut.jpg": jpeg("cat")[:5000], "empty.jpg": b"", "text.png": b"hello"}
    for name, data in bad.items():
        (folder / name).write_bytes(data)
    (report,) = home.json("import", folder, code=1)
    assert (report["photos"], [each["file"] for each in report["skipped"]]) == (1, list(bad))
    result = home.run("tag", folder, "gone.jpg")
    assert (result.returncode, len(result.stdout.splitlines())) == (1, 1)
    assert all(name in result.stderr for name in [*bad, "gone.jpg"])


def test_the_same_bytes_under_two_names_keep_both_sets_of_keywords(home, tmp_path):
    folder = write_folder(tmp_path / "set", {"cat": "pet"})
    shutil.copy(folder / "cat0.jpg", folder / "twin.jpg")
    (folder / "keywords.csv").write_text("file,keywords\ncat0.jpg,pet\ntwin.jpg,tabby")
    result = home.run("import", folder)
    assert (result.returncode, "same bytes" in result.stderr) == (0, True)
    assert query(home, "SELECT word, photo_id FROM library_label ORDER BY word") == [("pet", 1), ("tabby", 1)]


def test_an_import_that_is_killed_resumes(home, tmp_path):
    folder = write_folder(tmp_path / "set", KEYWORDS, shots=range(10))
    home.run("user", "add", "first")
    process = home.start("import", folder)
    wait_for(lambda: query(home, "SELECT count(*) FROM library_photo")[0][0] >= 5)
    process.kill()
    process.wait()
    assert home.json("import", folder)[0]["photos"] == 30
    assert query(home, "SELECT status, count(*) FROM library_photo GROUP BY 1") == [("ready", 30)]
    assert query(home, "SELECT count(*) FROM library_label") == [(40,)]


def test_evaluate_tags_uses_a_scratch_home(home, tmp_path):
    sets = ["--train", write_folder(tmp_path / "a", KEYWORDS, (1, 2)), "--test", write_folder(tmp_path / "b", KEYWORDS)]
    (metrics,) = home.json("evaluate", "tags", *sets, "--top", 1)
    # With one tag a photo, one of the cat's two words is never given.
    assert (metrics["labelled"], metrics["words"], metrics["f1"], metrics["mean_ap"]) == (6, 4, 75, 1)
    home.environment |= dict.fromkeys(SERVER_SETTINGS, "unread://")
    assert home.json("evaluate", "tags", *sets, "--labelled", 0)[0]["labelled"] == 0
    assert not list(home.folder.iterdir())


def test_evaluate_tags_compares_methods_in_a_table_and_a_plot(home, tmp_path):
    sets = ["--train", write_folder(tmp_path / "a", KEYWORDS, (2, 4)), "--test", write_folder(tmp_path / "b", KEYWORDS)]
    shown = home.run("evaluate", "tags", *sets, "--top", 1, "--method", "jec,cmrm", "--plot", tmp_path / "plot.svg")
    rows = [[cell.strip() for cell in line.split("|")[1:5]] for line in shown.stdout.splitlines()[4:]]
    assert (shown.returncode, rows) == (0, [[method, "75.0", "75.0", "75.0"] for method in ("jec", "cmrm")])
    assert ">cmrm<" in (tmp_path / "plot.svg").read_text()

    small = home.run("evaluate", "tags", *sets, "--labelled", 3, "--method", "jec", "--method", "annor-g", "--json")
    assert (small.returncode, json.loads(small.stdout)["method"]) == (1, "annor-g")
    assert "jec: This method needs at least 5 labelled photos to learn from, and has 3." in small.stderr


def test_doctor_finds_and_mends_a_lost_index(home, tmp_path):
    home.run("import", write_folder(tmp_path / "set", KEYWORDS))
    query(home, "DELETE FROM blobs", "index.sqlite3")
    assert "annor reindex" in home.run("search", "--copies", tmp_path / "set/cat0.jpg").stderr
    assert [each["check"] for each in home.json("doctor", code=1) if not each["ok"]] == ["index"]
    assert all(each["ok"] for each in home.json("doctor", "--mend"))


def test_commands_that_start_together_share_one_new_home(home):
    processes = [home.start("user", "add", f"user{number}") for number in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    result = home.run("user", "add", "USER1")
    assert (result.returncode, result.stderr) == (1, "Error: The name “USER1” is taken.\n")


def test_a_home_from_a_newer_release_is_refused(home):
    home.run("user", "add", "first")
    query(home, "INSERT INTO django_migrations (app, name, applied) VALUES ('library', '9999_later', '2030-01-01')")
    assert "newer Annor" in home.run("doctor").stderr


def test_the_command_loads_no_numpy_before_it_has_capped_its_threads():
    program = "import sys, annor_web.cli; print({'numpy', 'django'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_evaluate_outlines_scores_clicks_and_boxes(home, tmp_path):
    (folder := tmp_path / "scene").mkdir()
    (folder / "a.jpg").write_bytes(scene_jpeg())
    rings = [np.ravel(shape.exterior.coords).tolist() for shape in (SLAB, DOT)]
    labels = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 1200, "height": 800}],
        "categories": [{"id": 1, "name": "thing"}],
        "annotations": [
            {"id": n, "image_id": 1, "category_id": 1, "segmentation": [each]} for n, each in enumerate(rings)
        ],
    }
    (folder / "instances.json").write_text(json.dumps(labels))
    (found,) = home.json("evaluate", "outlines", folder, "--min-side", 10, "--zoomed")
    assert min(found["iou_by_clicks"][-1], found["iou_from_box"]) > 0.85
    assert "No photo" in home.run("evaluate", "outlines", folder, "--min-side", 500).stderr
