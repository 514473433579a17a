"""What any release stored opens whole in this one. `python -m scripts.keep_release` makes each folder here."""

import json
import shutil
import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import pytest

from annor_web.exchange.backup.container import MANIFEST
from tests.mutations import unzipped, zipped
from tests.photos import jpeg
from tests.releases.survey import survey
from tests.support import Api, Site, submit_form

RELEASES = sorted(each.parent for each in Path(__file__).parent.glob("*/contents.json"))
THIS = Path(__file__).parent / version("annor")


def as_then(now, then):
    """`now`, less the keys that were not recorded `then`."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_then(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [*map(as_then, now, then)]
    return now


def rows(home):
    with closing(sqlite3.connect(home.folder / "annor.sqlite3")) as database:
        return list(database.iterdump())


def files(home):
    return {path: path.read_bytes() for path in home.folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


def test_this_release_is_kept():
    assert THIS in RELEASES, "Run `python -m scripts.keep_release`."


@pytest.mark.parametrize("source", ["home.zip", "annor.backup"])
@pytest.mark.parametrize("release", RELEASES, ids=lambda each: each.name)
def test_everything_is_there_and_works(home, dino, release, source):
    contents = json.loads((release / "contents.json").read_text("utf-8"))
    tokens, stored = contents["tokens"], contents["stored"]
    origins = {label["origin"] for photo in stored["photos"] for label in photo["labels"].values()}
    assert (origins, all(stored.values())) == ({"import", "crowd", "correction"}, True)
    if source == "home.zip":
        shutil.unpack_archive(release / source, home.folder)
    else:
        home.json("restore", release / source)

    with Site(home, "--workers", 1) as site:
        assert as_then(survey(site.url, tokens), stored) == stored
        assert submit_form(f"{site.url}/login", username="member", password=contents["password"]).url == f"{site.url}/"
        member, other = Api(site.url, tokens["member"]), Api(site.url, tokens["other"])

        def found(api, **query):
            return [hit["file"] for hit in api.get("/search", params=query).json()["results"]]

        assert (found(other, q="tabby"), found(member, q="project kestrel")) == (["cat.jpg"], ["rocket.jpg"])
        assert "rocket.jpg" not in found(other, q="project kestrel")
        assert "tabby" in [each["tag"] for each in other.settled(other.upload(jpeg("cat", 2)))["tags"]]
        (binned,) = stored["bin"]
        assert member.post("/bin/restore", json={"photos": [binned["id"]]}).ok
        assert found(member, q="an astronaut")[:1] == [binned["file"]]


def test_a_home_from_a_newer_release_is_refused_and_left_as_it_is(home):
    shutil.unpack_archive(THIS / "home.zip", home.folder)
    with closing(sqlite3.connect(home.folder / "annor.sqlite3")) as database, database:
        database.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('library', '9999', '2100-01-01')")
    before = files(home)
    for command in (["serve", "--port", 0], ["doctor", "--mend"]):
        result = home.run(*command)
        assert (result.returncode, "written by a newer Annor" in result.stdout + result.stderr) == (1, True)
    assert files(home) == before


def test_a_backup_from_a_newer_release_is_refused_and_restores_nothing(home, tmp_path):
    members = unzipped((THIS / "annor.backup").read_bytes())
    manifest = json.loads(members[MANIFEST])
    manifest["migrations"].append(["library", "9999"])
    (path := tmp_path / "newer").write_bytes(newer := zipped(members | {MANIFEST: json.dumps(manifest | {"more": 1})}))
    result = home.run("restore", path)
    assert (result.returncode, "written by a newer Annor" in result.stderr, path.read_bytes()) == (1, True, newer)
    assert not [row for row in rows(home) if row.startswith(('INSERT INTO "accounts_', 'INSERT INTO "library_'))]
    assert not (home.folder / "photos").exists()
