"""The server's time for every page, and for each GET of the API, at rest and straight after a label has changed.

python -m benchmarks.pages FOLDER [--photos N] [--only TEXT ...]

FOLDER is a home that `benchmarks.search_scale build` made. If it is missing, it is made with N photos from the
labelled ones in ANNOR_HOME. The first run adds what `benchmarks.furniture` describes. An address is timed
within the process, as whichever role it is slowest for.
"""

import argparse
import re
import time
from functools import partial
from itertools import cycle
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from benchmarks import search_scale
from tests.annor_web.routes import routes

LIMIT = 150
# What a page asks of a route, where the bare route would be too easy or refused. {word} is another tag each time.
QUERIES = {
    "/api/v1/search": ("q={word}", "q={word}&origin=suggestion", "q=animal", "like={photos}", ""),
    "/api/v1/search/related": ("q={word}", ""),
    "/api/v1/words": ("q=s",),
}
# Downloads, whose time is that of their size.
DOWNLOADS = re.compile(r"/(schema|submissions|download|payments|.*\.\w+)$")


def named(route):
    """With its parameters named after the part before them: /photos/{photos}, /work/join/{work_join}."""
    route = re.sub(r"([\w-]+)/(?:<[^>]+>|\(\?P<[^)]+\))", r"\1/{\1}", route)
    return re.sub(r"(work|bin)/(\w+)/\{\w+\}", r"\1/\2/{\1_\2}", route)


def is_read(route):
    from django.urls import resolve

    view = resolve(re.sub(r"\{.*?\}", "1", route)).func
    return "get" in view.actions if getattr(view, "actions", None) else hasattr(getattr(view, "cls", None), "get")


def clients():
    from rest_framework.test import APIClient

    from annor_web.accounts.models import User

    made = {name: APIClient(SERVER_NAME="localhost") for name in ("member", "admin", "worker 0", "nobody")}
    for user in User.objects.filter(name__in=made):
        made[user.name].force_login(user, "django.contrib.auth.backends.ModelBackend")
    return made


def timed(work, rounds, before=lambda: None):
    times = []
    for _ in range(rounds):
        before()
        began = CLOCK()
        work()
        times.append(1000 * (CLOCK() - began))
    return np.median(times), np.quantile(times, 0.95)


def time_pages(only, rounds):
    from annor_web.accounts.models import User
    from annor_web.library import labels
    from annor_web.library.models import Dataset
    from annor_web.search import shelves
    from benchmarks import furniture

    values, people, archive = furniture.parameters(), clients(), Dataset.objects.get(name="archive")
    words, relabelled = cycle(archive.exhaustive[::7]), cycle(archive.photos.filter(covered=True)[:999])
    member, answers = User.objects.get(name="member"), cycle((True, True, False))
    shelves.warm_up()

    def change():
        labels.correct(next(relabelled), next(words), next(answers), member)

    def get(client, address):
        return client.get(address.format(word=next(words), **values))

    print(f"{'Median and p95, ms':54}{'as':10}{'at rest':>12}{'after a label':>16}")
    for route in map(named, routes()):
        if route.startswith("/api/") and (DOWNLOADS.search(route) or not is_read(route)):
            continue
        for address in (f"{route}?{query}".rstrip("?") for query in QUERIES.get(route, [""])):
            if only and not any(text in address for text in only):
                continue
            statuses = {name: get(client, address).status_code for name, client in people.items()}
            works = {name: partial(get, people[name], address) for name in people if statuses[name] == 200}
            if not works:
                print(f"{address:54}answers nobody: {sorted(set(statuses.values()))}")
                continue
            furniture.measure_patches()
            name = max(works, key=lambda name: timed(works[name], 1))
            figures = (*timed(works[name], rounds), *timed(works[name], rounds, change))
            slow = "  slow" * bool(max(figures) > LIMIT)
            print("{:54}{:10}{:6.0f}{:6.0f}{:10.0f}{:6.0f}{}".format(address, name, *figures, slow), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=lambda text: Path(text).absolute())
    parser.add_argument("--photos", type=int, default=100_000)
    parser.add_argument("--only", nargs="+", metavar="TEXT", help="Only the addresses that hold one of these.")
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--cpu", action="store_true", help="The processor's time, for a machine that is busy.")
    given = parser.parse_args()
    CLOCK = time.process_time if given.cpu else time.perf_counter
    if given.folder.exists():
        search_scale.open_home(given.folder)
    else:
        search_scale.build(SimpleNamespace(**vars(given), labelled=given.photos // 10))
    time_pages(given.only, given.rounds)
