"""An admin's large actions, one after another on a copy of a home: the request, and the job that it leaves.

python -m benchmarks.actions HOME [--quality]

HOME is one that `benchmarks.search_scale build` made. It has no files and no keypoints, so erasing is at its cheapest.
"""

import argparse
import os
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from annor_web.startup import set_up

BINNED = 10_000


def time_actions(quality):
    from rest_framework.test import APIClient

    from annor_web.accounts.users import add_user
    from annor_web.jobs import runner
    from annor_web.library import removal
    from annor_web.library.models import Dataset

    client, large = APIClient(SERVER_NAME="localhost"), Dataset.objects.get(name="archive")
    client.force_authenticate(add_user("benchmark", "admin"))

    def act(name, method, path, **body):
        began = time.perf_counter()
        response = getattr(client, method)(f"/api/v1{path}", body, format="json")
        assert response.status_code < 300, response.content
        answered = time.perf_counter()
        runner.drain()
        print(f"{name}: {1000 * (answered - began):.0f} ms, then {time.perf_counter() - answered:.1f} s", flush=True)

    first, second = client.get("/api/v1/vocabulary?limit=2").json()["results"]
    if quality:
        return act("Measure quality", "post", "/quality")
    other = client.post("/api/v1/datasets", {"name": "benchmark", "shared": True}).json()["id"]
    act(f"Rename on {first['photos']:,} photos", "post", "/vocabulary/rename", word=first["word"], to="new")
    act(f"Merge on {second['photos']:,}", "post", "/vocabulary/rename", word=second["word"], to="new", confirm=True)
    removal.bin_photos(list(large.photos.values_list("pk", flat=True)[:BINNED]))
    act(f"Restore {BINNED:,} photos", "post", "/bin/restore-all")
    act("Delete the dataset", "delete", f"/datasets/{large.pk}")
    act("Restore it", "post", "/bin/restore", datasets=[large.pk])
    act(f"Move {large.photos.count():,} photos", "post", f"/datasets/{large.pk}/move", to=other)
    removal.bin_photos(list(Dataset.objects.get(pk=other).photos.values_list("pk", flat=True)[:BINNED]))
    return act(f"Empty a bin of {BINNED:,}", "delete", "/bin")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("home", type=Path)
    parser.add_argument("--quality", action="store_true", help="Instead, measure tagging quality.")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        os.environ["ANNOR_HOME"] = str(shutil.copytree(given.home, Path(scratch, "home")))
        set_up()
        time_actions(given.quality)


if __name__ == "__main__":
    main()
