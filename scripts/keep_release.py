"""Store a small home and its backup under tests/releases, for every later release to open.

    python -m scripts.keep_release

Run it once for each release, on the commit that is released, and never change a released folder. The photos are
scikit-image's samples, in the public domain or under CC0. The tokens and the password open nothing else.
"""

import io
import json
import shutil
import socket
import sqlite3
import sys
import tempfile
import zipfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tests.photos import encode, image
from tests.releases.survey import survey
from tests.shapes import corners, polygon, region
from tests.support import PASSWORD, Api, Home, Site, submit_form, wait_for

ROOT = Path(__file__).resolve().parent.parent
ROLES = {"admin": "admin", "member": "member", "other": "member", "worker": "worker", "gone": "member"}
TABLE = """file,keywords,absent,title,caption,identifier,date,rights
cat.jpg,tabby;pet,dog,Chelsea,Une chatte tigrée 猫,A-1,2019-06-01 23:30,CC0
coffee.jpg,drink;cupp,,,,,,
"""
COCO = {
    "images": [{"id": 1, "file_name": "cat.jpg"}],
    "categories": [{"id": 1, "name": "ear"}, {"id": 2, "name": "nose"}],
    "annotations": [
        {"image_id": 1, "category_id": 1, "segmentation": [[5, 5, 30, 5, 20, 25.5], [80, 5, 99, 5, 90, 25]]},
        {"image_id": 1, "category_id": 2, "bbox": [60, 55, 20, 15]},
    ],
}


def tiny(subject: str, shot: int = 0) -> bytes:
    picture = image(subject, shot)
    picture.thumbnail((128, 128))
    return bytes(encode(picture, quality=80))


def call(api: Api, method: str, path: str, **body: Any) -> Any:
    response = api.request(method, path, json=body)
    assert response.ok, (path, response.text)
    return response.json() if response.content else None


def import_shared(home: Home, folder: Path) -> None:
    folder.mkdir()
    for subject in ("cat", "coffee"):
        (folder / f"{subject}.jpg").write_bytes(tiny(subject))
    (folder / "keywords.csv").write_text(TABLE, "utf-8")
    (folder / "instances.json").write_text(json.dumps(COCO))
    home.json("import", folder)
    home.json("import", shutil.copy(folder / "cat.jpg", folder / "cat again.jpg"))


def use(site: Site, tokens: dict[str, str]) -> None:
    admin, member, worker = (Api(site.url, tokens[name]) for name in ("admin", "member", "worker"))
    link = site.home.json("user", "link", "member")[0]["url"]
    assert submit_form(link, password=PASSWORD).url == f"{site.url}/"

    kept, binned = (member.settled(member.upload(tiny(each), f"{each}.jpg"))["id"] for each in ("rocket", "astronaut"))
    for word, present in (("project kestrel", True), ("mistake", True), ("sea", False)):
        call(member, "PUT", f"/photos/{kept}/tags/{word}", present=present)
    call(member, "DELETE", f"/photos/{kept}/tags/mistake")
    ring = polygon(corners(40, 10, 90, 70), corners(50, 20, 60, 30))
    call(member, "PUT", f"/photos/{kept}/regions", regions=[{"tag": "tower", "geometry": ring}])
    call(member, "DELETE", f"/photos/{binned}")

    old = call(admin, "POST", "/datasets", name="Old", shared=True, note="To be thrown away")
    admin.post("/photos", files={"file": ("old.jpg", tiny("rocket", 1))}, data={"dataset": "Old"}).raise_for_status()
    call(admin, "DELETE", f"/datasets/{old['id']}")
    call(admin, "POST", "/vocabulary/rename", word="cupp", to="cup")
    call(admin, "PUT", "/vocabulary/hidden/drink")
    call(admin, "PUT", "/vocabulary/parents/tabby", under="pet")

    settings = {"workers_per_photo": 1, "workers": ["worker"], "words": ["table"], "instructions": "Outline it."}
    campaign = call(admin, "POST", "/campaigns", name="Tables", dataset="Archive", **settings)["id"]
    assignment = call(worker, "POST", f"/campaigns/{campaign}/next")["id"]
    call(worker, "POST", f"/assignments/{assignment}/submit", regions=[region("table")])
    site.home.json("user", "change", "gone", "--inactive")
    wait_for(lambda: not query(site.home, "SELECT 1 FROM jobs_job WHERE state IN ('waiting', 'running')"), 600)


def query(home: Home, *statements: str) -> list[Any]:
    with closing(sqlite3.connect(home.folder / "annor.sqlite3", isolation_level=None)) as database:
        return [row for statement in statements for row in database.execute(statement)]


def pack(home: Home, target: Path) -> None:
    """Less the log, the locks and the queue's messages, which belong to processes that have ended."""
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        for path in sorted(filter(Path.is_file, home.folder.rglob("*"))):
            name = path.relative_to(home.folder)
            if name.parts[0] != "broker" and path.suffix not in (".log", ".lock"):
                archive.write(path, name)


def check_anonymous(content: bytes, scratch: str) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for name in archive.namelist():
            for mark in (scratch, f"{ROOT}/", f"{Path.home()}/", f"{sys.prefix}/", f"{socket.gethostname()}/"):
                assert len(mark) < 6 or mark.encode() not in archive.read(name), f"{name} holds {mark}"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home, made = Home(Path(scratch, "home")), Path(scratch, "made")
        tokens = {name: home.json("user", "add", name, "--role", role)[0]["token"] for name, role in ROLES.items()}
        del tokens["gone"]
        import_shared(home, Path(scratch, "Archive"))
        with Site(home, "--workers", 1) as site:
            use(site, tokens)
            stored = survey(site.url, tokens)
        # A job's holder names this machine, and the editor's cache takes megabytes for each photo.
        query(home, "UPDATE jobs_job SET holder = ''", "DELETE FROM labelling_encoding", "VACUUM")
        shutil.rmtree(home.folder / "photos/encodings", ignore_errors=True)
        made.mkdir()
        home.json("backup", made / "annor.backup")
        pack(home, made / "home.zip")
        for file in made.iterdir():
            check_anonymous(file.read_bytes(), scratch)
            file.chmod(0o644)
            print(f"{file.name}: {file.stat().st_size:,} bytes")
        contents = {"tokens": tokens, "password": PASSWORD, "stored": stored}
        (made / "contents.json").write_text(json.dumps(contents, ensure_ascii=False, indent=1) + "\n", "utf-8")
        shutil.copytree(made, ROOT / "tests/releases" / version("annor"), dirs_exist_ok=True)


if __name__ == "__main__":
    main()
