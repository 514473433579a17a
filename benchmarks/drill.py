"""The fault drill: photos are uploaded and labelled while each part of a scaled-out install is killed in turn.

python -m benchmarks.drill corel5k/train
"""

import argparse
import hashlib
import json
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import requests

from benchmarks.paper import Photos, load
from indexing.photo_index import PhotoIndex
from indexing.stores import open_store
from indexing.stores.generation import Generation
from scripts.servers.cassandra import ring
from scripts.servers.postgresql import Postgresql
from scripts.servers.redis import Redis
from scripts.servers.s3 import S3
from scripts.servers.server import Server, free_port, settings_for
from tests.support import Api, Home, Site, Worker, wait_for

DOWN_SECONDS, PATIENCE = 8, 900
# Photos whose every LSH entry is looked for at the end.
SAMPLED = 20


class Client:
    """Sends a request again until it is acknowledged, as a script that must lose nothing would."""

    def __init__(self, api: Api) -> None:
        self.api = api
        self.answers: Counter[str] = Counter()
        self.photos: dict[int, str] = {}
        self.labels: set[tuple[int, str]] = set()

    def send(self, path: Path, words: list[str]) -> dict[str, Any]:
        data = path.read_bytes()
        photo = self._insist("POST", "/photos", files={"file": (path.name, data)}, data={"dataset": "drill"})["id"]
        self.photos[photo] = hashlib.sha256(data).hexdigest()
        word = words[0] if words else "unlabelled"
        answer = self._insist("PUT", f"/photos/{photo}/tags/{word}", json={"present": True})
        self.labels.add((photo, word))
        return answer

    def _insist(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        def attempt() -> dict[str, Any] | None:
            try:
                response = self.api.request(method, path, **options)
            except requests.RequestException:
                self.answers["none"] += 1
                return None
            self.answers[str(response.status_code)] += 1
            assert response.ok or response.status_code == 503, (response.status_code, response.text[:300])
            return response.json() if response.ok else None

        return wait_for(attempt, PATIENCE, pause=0.5)


def strike(victim: Server | Site | Worker, meanwhile: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    if isinstance(victim, Server):
        victim.kill()
    else:
        victim.process.kill()
    time.sleep(DOWN_SECONDS)
    seen = meanwhile()
    if isinstance(victim, Server):
        victim.start()
        victim.wait()
    else:
        victim.__enter__()
    return seen


def drill(photos: Photos, folder: Path, running: ExitStack) -> bool:
    nodes = running.enter_context(ring(3))
    postgresql, redis, s3 = (running.enter_context(server()) for server in (Postgresql, Redis, S3))
    environment = settings_for("drill", postgresql, redis, s3, nodes[0])
    environment["ANNOR_INDEX_URL"] += "?replication=3"
    homes = [Home(folder / name, **environment) for name in ("web", "worker1", "worker2", "doctor")]
    site = running.enter_context(Site(homes[0], "--workers", 0, "--port", free_port()))
    workers = [running.enter_context(Worker(home)) for home in homes[1:3]]
    client = Client(site.user("admin", "admin"))
    client.api.post("/datasets", json={"name": "drill", "shared": True}).raise_for_status()

    def rows(query: str) -> list[tuple[Any, ...]]:
        with postgresql.connect("drill") as connection:
            return connection.execute(query).fetchall()

    def failing() -> dict[str, Any]:
        parts = requests.get(f"{site.url}/readyz", timeout=60).json()
        return {"failing": [part for part, state in parts.items() if state != "ok" and part != "status"]}

    def without_quorum() -> dict[str, Any]:
        """Both an upload and a label must be taken, with the index down for as long as this lasts."""
        photo, word = client.send(photos[-1][0], ["outage"])["id"], "outage"
        notice = wait_for(lambda: client.api.get(f"/photos/{photo}").json()["notice"], PATIENCE, pause=1)
        return failing() | {
            "notice": notice,
            "hits_by_tag": len(client.api.get("/search", params={"q": word}).json()["results"]),
        }

    faults = {
        "a worker": lambda: strike(workers[0], failing),
        "the web process": lambda: strike(site, dict),
        "Redis": lambda: strike(redis, failing),
        "PostgreSQL": lambda: strike(postgresql, failing),
        "one Cassandra node": lambda: strike(nodes[0], failing),
        "two Cassandra nodes": lambda: strike(nodes[1], lambda: strike(nodes[2], without_quorum)),
    }
    began, unfinished = time.monotonic(), "SELECT count(*) FROM jobs_job WHERE state IN ('waiting', 'running')"
    with ThreadPoolExecutor(2) as pool:
        for number, (name, fault) in enumerate(faults.items()):
            sent = [pool.submit(client.send, *photo) for photo in photos[number : -1 : len(faults)]]
            sent[len(sent) // 2].result()
            under_way = {"photos": len(client.photos), "jobs_unfinished": rows(unfinished)[0][0]}
            print(json.dumps({"killed": name, **under_way, **fault()}), flush=True)
            for each in sent:
                each.result()
    wait_for(lambda: rows(unfinished) == [(0,)], 4 * PATIENCE, pause=2)

    stored = {photo: client.api.get(f"/photos/{photo}/original").content for photo in client.photos}
    index = PhotoIndex(Generation(open_store(environment["ANNOR_INDEX_URL"]), 1))
    findings = [json.loads(line) for line in homes[3].run("doctor", "--json").stdout.splitlines()]
    holds = {
        "photos_once": sorted(rows("SELECT id, sha256 FROM library_photo")) == sorted(client.photos.items()),
        "labels_once": sorted(rows("SELECT photo_id, word FROM library_label")) == sorted(client.labels),
        "originals": {photo: hashlib.sha256(data).hexdigest() for photo, data in stored.items()} == client.photos,
        "all_indexed": rows("SELECT DISTINCT status, described FROM library_photo") == [("ready", True)],
        "entries_whole": not index.damaged(sorted(client.photos)[:: max(len(photos) // SAMPLED, 1)]),
        "doctor": bool(findings) and all(each["ok"] for each in findings),
    }
    outcome = {"photos": len(client.photos), "labels": len(client.labels), "seconds": round(time.monotonic() - began)}
    outcome |= {
        "answers": client.answers,
        "jobs_tried_again": rows("SELECT count(*) FROM jobs_job WHERE attempts > 1")[0][0],
    }
    print(json.dumps(outcome | holds | {"faults": [each for each in findings if not each["ok"]]}))
    return all(holds.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder with a keywords.csv")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--logs", type=Path, help="a folder in which to keep each process's home and log")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, ExitStack() as running:
        passed = drill(load(options.data)[: options.count], options.logs or Path(scratch), running)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
