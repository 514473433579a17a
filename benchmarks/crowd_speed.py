"""Next and submit over HTTP: beside Label Studio, on a large campaign, and with 30 workers at once.

python -m benchmarks.crowd_speed compare [LABEL_STUDIO_PROGRAM]
python -m benchmarks.crowd_speed scale
python -m benchmarks.crowd_speed load

The photos are records with three tags and no files, since neither call reads pixels.
"""

import json
import os
import random
import secrets
import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from math import cos, sin, tau

import requests

from annor_web.startup import set_up
from benchmarks.label_studio import start_label_studio
from scripts.servers.server import free_port
from tests.shapes import polygon
from tests.support import Api, Home, Site, wait_for

WORDS, SIZE = ("cow", "grass", "sky"), (640, 480)
ROUNDS, WARM_UP = 300, 20


def rings():
    """Three 20-point polygons, a little different each time."""
    turns = [tau * step / 20 for step in range(20)]
    return [
        [(round(x + 80 * cos(turn) + random.gauss(0, 2), 2), round(240 + 80 * sin(turn), 2)) for turn in turns]
        for x in (110, 320, 530)
    ]


class Annor:
    def __init__(self, site, photos, workers=1, quota=1):
        from annor_web.accounts.users import add_token, add_user
        from annor_web.library.models import Dataset, Label, Origin, Photo

        name = secrets.token_hex(4)
        dataset, sizes = Dataset.objects.create(name=name), {"size": 1, "width": SIZE[0], "height": SIZE[1]}
        keys = [secrets.token_hex(16) for _ in range(photos)]
        made = Photo.objects.bulk_create(Photo(dataset=dataset, name=key, sha256=key, key=key, **sizes) for key in keys)
        Label.objects.bulk_create(
            Label(photo=p, word=w, present=True, origin=Origin.IMPORT) for p in made for w in WORDS
        )
        users = [add_user(f"{name} {n}", "worker" if n else "admin") for n in range(workers + 1)]
        self.admin, *self.workers = (Api(site.url, add_token(user, "benchmark")[1]) for user in users)
        given = {"name": name, "dataset": name, "workers_per_photo": quota, "workers": [u.name for u in users[1:]]}
        start = time.perf_counter()
        self.path = f"/campaigns/{self.admin.post('/campaigns', json=given).json()['id']}"
        print(f"A campaign of {photos:,} photos was made in {time.perf_counter() - start:.1f} s")

    def next(self, worker=0):
        return self.workers[worker].post(f"{self.path}/next")

    def submit(self, task, drawn, worker=0):
        regions = [{"tag": word, "geometry": polygon(ring)} for word, ring in zip(WORDS, drawn, strict=True)]
        return self.workers[worker].post(f"/assignments/{task['id']}/submit", json={"regions": regions})


class LabelStudio:
    """Each call has a new connection: on one that is kept open, its server takes about 40 ms longer."""

    def __init__(self, url, token, photos):
        self.api = Api(url, token)
        self.api.root = f"{url}/api"
        labels = "".join(f'<Label value="{word}"/>' for word in WORDS)
        view = (
            f'<View><Image name="i" value="$image"/><PolygonLabels name="p" toName="i">{labels}</PolygonLabels></View>'
        )
        self.path = (
            f"/projects/{self.api.post('/projects/', json={'title': 'bench', 'label_config': view}).json()['id']}"
        )
        tasks = [{"image": f"/static/{number}.jpg"} for number in range(photos)]
        self.api.post(f"{self.path}/import", json=tasks).raise_for_status()

    def next(self):
        self.api.close()
        return self.api.get(f"{self.path}/next/")

    def submit(self, task, drawn):
        values = [
            {"polygonlabels": [word], "points": [[100 * x / SIZE[0], 100 * y / SIZE[1]] for x, y in ring]}
            for word, ring in zip(WORDS, drawn, strict=True)
        ]
        result = [{"from_name": "p", "to_name": "i", "type": "polygonlabels", "value": value} for value in values]
        self.api.close()
        return self.api.post(f"/tasks/{task['id']}/annotations/", json={"result": result})


@contextmanager
def label_studio(program, photos):
    port = free_port()
    url, token = f"http://127.0.0.1:{port}", secrets.token_hex(20)

    def is_up():
        with suppress(requests.ConnectionError):
            return Api(url, token).get("/").status_code

    with tempfile.TemporaryDirectory() as folder:
        process = start_label_studio(program, folder, token, port)
        try:
            wait_for(is_up, 150, 0.5)
            yield LabelStudio(url, token, photos)
        finally:
            for each in (*process.children(), process):
                each.kill()


def timed(times, call, *arguments):
    start = time.perf_counter()
    response = call(*arguments)
    times.append(1000 * (time.perf_counter() - start))
    response.raise_for_status()
    return response.json() if "json" in response.headers.get("Content-Type", "") else None


def race(contestants):
    """They take turns of twenty rounds, so that a busy moment of the machine falls on all alike."""
    times = defaultdict(list)
    for _ in range((ROUNDS + WARM_UP) // 20):
        for name, each in contestants.items():
            for _ in range(20):
                timed(times[name, "submit"], each.submit, timed(times[name, "next"], each.next), rings())
    for (name, call), values in sorted(times.items(), key=lambda item: item[0][1]):
        report(f"{call:7}{name}", values[WARM_UP:])


def report(what, times):
    print(f"{what:50} median {statistics.median(times):6.1f} ms, 95% {statistics.quantiles(times, n=20)[-1]:6.1f} ms")


def compare(site, program=None):
    with ExitStack() as stack:
        contestants = {
            "Annor, publishing each result": Annor(site, 2000),
            "Annor, short of the quota": Annor(site, 2000, 1, 3),
        }
        if program:
            contestants["Label Studio"] = stack.enter_context(label_studio(program, 2000))
        race(contestants)


def scale(site):
    race({f"{photos:,} photos": Annor(site, photos) for photos in (2000, 100_000)})


def load(site, workers=30, photos=400, quota=5):
    annor, times = Annor(site, photos, workers, quota), defaultdict(list)

    def work(worker):
        given = []
        while task := timed(times["next"], annor.next, worker):
            timed(times["submit"], annor.submit, task, rings(), worker)
            given.append(task["photo"]["id"])
        return given

    start = time.perf_counter()
    with ThreadPoolExecutor(workers) as pool:
        given = Counter(photo for each in pool.map(work, range(workers)) for photo in each)
    seconds = time.perf_counter() - start
    lines = map(json.loads, annor.admin.get(f"{annor.path}/submissions").iter_lines())
    stored = sum(len(line["submissions"]) for line in lines)
    merged = len(annor.admin.get(f"{annor.path}/tasks?limit=500").json()["results"])
    print(f"{given.total():,} submitted without an error in {seconds:.1f} s; {stored:,} stored; {merged} photos merged")
    print(f"Assignments a photo: from {min(given.values())} to {max(given.values())}, with a quota of {quota}")
    for call, values in times.items():
        report(call, values)


@contextmanager
def scratch_site(workers):
    """On a home that this process opens too."""
    random.seed(0)
    with tempfile.TemporaryDirectory() as home:
        os.environ["ANNOR_HOME"] = home
        set_up()
        with Site(Home(home), "--workers", workers) as site:
            yield site


if __name__ == "__main__":
    with scratch_site(1) as running:
        {"compare": compare, "scale": scale, "load": load}[sys.argv[1]](running, *sys.argv[2:])
