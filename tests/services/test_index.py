import sqlite3

from PIL import Image, ImageOps

from tests.photos import encode, image, jpeg, write_folder
from tests.support import Home, Site, wait_for

KEYWORDS = {"cat": "quorvex", "coffee": "drink", "rocket": "launch", "motorcycle": "engine"}


def test_the_annor_methods_and_copies_work_with_no_network(tmp_path):
    home = Home(tmp_path / "home", ANNOR_WEIGHTS=str(tmp_path), ANNOR_CACHE=str(tmp_path / "graphs"))
    train, test = write_folder(tmp_path / "a", KEYWORDS, (2, 4)), write_folder(tmp_path / "b", KEYWORDS)
    assert home.json("import", train)[0]["photos"] == 8

    (answer,) = home.json("tag", test / "cat0.jpg", "--method", "annor-lg", "--top", 1)
    assert (answer["tags"][0]["tag"], answer["tags"][0]["geometry"]["type"]) == ("quorvex", "MultiPolygon")
    (metrics,) = home.json("evaluate", "tags", "--train", train, "--test", test, "--method", "annor-g", "--top", 1)
    assert metrics["f1"] == 100
    assert "has no model.safetensors" in home.run("tag", test).stderr

    ImageOps.grayscale(image("motorcycle", 2)).rotate(20).save(tmp_path / "edited.png")
    hits = home.json("search", "--copies", tmp_path / "edited.png", "--top", 1)
    assert [(set(hit), hit["file"][:10]) for hit in hits] == [({"id", "file", "score"}, "motorcycle")]
    odd = {"other": image("astronaut"), "flat": Image.new("RGB", (300, 200)), "dot": Image.new("RGB", (1, 1))}
    for name, picture in (odd | {"wide": image("astronaut").resize((9000, 12))}).items():
        picture.save(tmp_path / f"odd-{name}.png")
        assert home.json("search", "--copies", tmp_path / f"odd-{name}.png") == []
    assert len(home.json("tag", *tmp_path.glob("odd-*"), "--method", "annor-lg")) == 4


def test_the_evaluations_of_copies_and_hashing(home, tmp_path):
    folder = write_folder(tmp_path / "set", KEYWORDS | {"astronaut": ""})
    (found,) = home.json("evaluate", "copies", folder, "--queries", 2)
    assert (found["photos"], found["false_rate"], found["annor"]["recall"] > 0.9) == (25, 0, True)
    result = home.run("evaluate", "lsh", write_folder(tmp_path / "shots", KEYWORDS, (0, 2, 4)), "--plot", "lsh.svg")
    assert (result.returncode, "k-means" in result.stdout) == (0, True)
    assert "Recall" in (home.folder / "lsh.svg").read_text()


def test_a_reindex_killed_halfway_resumes_and_no_upload_or_answer_fails_meanwhile(home, tmp_path):
    home.run("import", write_folder(tmp_path / "set", KEYWORDS, shots=range(1, 11)))

    def rebuilt():
        with sqlite3.connect(home.folder / "index.sqlite3") as db:
            return db.execute("SELECT count(*) FROM blobs WHERE space = 'g2_annor_done'").fetchone()[0]

    with Site(home, "--workers", 1) as site:
        member = site.user("member")
        photo = member.upload(jpeg("cat"))
        wait_for(lambda: member.settled(photo)["described"])

        def answers():
            return [member.get(f"/photos/{photo}?method={method}").json() for method in ("auto", "annor-lg")]

        before = answers()
        assert [each["tags"][0]["tag"] for each in before] == ["quorvex"] * 2
        process = home.start("reindex")
        wait_for(lambda: rebuilt() >= 10)
        process.kill()
        process.wait()
        assert answers() == before

        # The site's only worker takes the job over, and must tag uploads in the midst of it.
        admin, visitor, during = site.user("admin", "admin"), site.user("visitor"), []

        def jobs():
            return {job["kind"]: job for job in admin.get("/jobs").json()["results"]}

        while jobs().get("tidy", {}).get("state") != "done":
            uploaded = visitor.upload(encode(image("cat", len(during)).reduce(3)))
            assert (visitor.settled(uploaded)["status"], visitor.settled(uploaded)["error"]) == ("ready", "")
            during.append(jobs()["reindex"]["state"])
            assert visitor.put(f"/photos/{uploaded}/tags/pet", json={"present": True}).json()["error"] == ""
            assert answers() == before
            assert member.get(f"/photos/{photo}/copies").json()["results"]
            for query in ("q=quorvex", f"like={photo}"):
                assert member.get(f"/search?{query}").json()["results"]
        outcome = jobs()["reindex"]["result"]
        assert ("running" in during, outcome["generation"], outcome["switched"]) == (True, 2, True)
        assert (outcome["indexed"] < 41, answers()) == (True, before)
        assert {(queue["failed"], queue["cancelled"]) for queue in admin.get("/queues").json()["results"]} == {(0, 0)}


def test_words_and_jobs_and_reindexing_from_the_command_line(home, tmp_path):
    home.run("import", write_folder(tmp_path / "set", {"cat": "kity", "coffee": "drink"}))
    assert "--merge" in home.run("words", "rename", "kity", "drink").stderr
    assert "1 photo" in home.run("words", "rename", "kity", "quorvex").stderr
    home.run("words", "hide", "drink")
    tags = {tag["tag"] for each in home.json("tag", tmp_path / "set", "--top", 2) for tag in each["tags"]}
    assert tags & {"kity", "quorvex", "drink"} == {"quorvex"}
    assert home.json("reindex", "--dataset", "set") == [
        {"generation": 1, "indexed": 2, "switched": False, "skipped": []}
    ]
    assert home.json("reindex") == [{"generation": 2, "indexed": 2, "switched": True, "skipped": []}]
    assert {each["left"] for each in home.json("jobs", "list")} == {0}
