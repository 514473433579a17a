"""The admin's pages and actions on a huge library of made-up records, with no files, and the drop of an old index.

Each photo has three of 300 words and a finished job; a further job waits for every photo.

python -m benchmarks.admin [--drop PHOTOS]
"""

import argparse
import os
import statistics
import tempfile
import threading
import time
from pathlib import Path

from annor_web.startup import set_up
from indexing.stores import open_store


def fill(model, rows, **columns):
    """Insert `rows` rows, whose `columns` are SQL in terms of the row's number `n`. The rest have their defaults."""
    from django.db import connection

    others = [f for f in model._meta.concrete_fields if not f.primary_key and f.column not in columns]
    blank = model()
    defaults = [field.get_db_prep_save(field.pre_save(blank, True), connection) for field in others]
    names = ", ".join(f'"{name}"' for name in [*columns, *(field.column for field in others)])
    values = ", ".join([*columns.values(), *["%s"] * len(others)])
    numbers = f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT {rows})"
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA cache_size = -500000")
        cursor.execute(f"{numbers} INSERT INTO {model._meta.db_table} ({names}) SELECT {values} FROM numbers", defaults)


def build(photos):
    from django.db import connection

    from annor_web.accounts.users import add_user
    from annor_web.jobs.models import Job
    from annor_web.library.models import Dataset, Label, Photo

    add_user("admin", "admin")
    large = Dataset.objects.create(name="large", revision=1)
    Dataset.objects.create(name="other")
    key = "printf('%%032x', n)"
    sizes = dict.fromkeys(("size", "width", "height", "revision", "described"), "1")
    fill(Photo, photos, dataset_id=str(large.pk), name="n || '.jpg'", sha256=key, key=key, status="'ready'", **sizes)
    word = "'word ' || (n %% 3 * 100 + abs(random()) %% 100)"
    fill(Label, 3 * photos, photo_id="(n + 2) / 3", word=word, present="1", origin="1")
    fill(Job, photos, kind="'embed'", subject="n", state="'done'", finished="datetime('now')")
    fill(Job, photos, kind="'describe'", subject="n")
    connection.close()


def milliseconds(work, times=5):
    """The first time, and the median of those after it."""
    spans = []
    for _ in range(times + 1):
        began = time.perf_counter()
        work()
        spans.append(time.perf_counter() - began)
    return 1000 * spans[0], 1000 * statistics.median(spans[1:])


def pages(only):
    from rest_framework.test import APIClient

    from annor_web.accounts.models import User

    client, some = APIClient(SERVER_NAME="localhost"), {"photos": list(range(1, 5001, 10))}
    client.force_login(User.objects.get(), "django.contrib.auth.backends.ModelBackend")

    def get(path):
        assert client.get(path).status_code == 200

    def post(*calls):
        for path, body in calls:
            response = client.post(f"/api/v1{path}", body, format="json")
            assert response.status_code < 300, response.content

    def delete_and_restore():
        assert client.delete("/api/v1/datasets/1").status_code == 204
        post(("/bin/restore", {"datasets": [1]}))

    paths = ("/", "/api/v1/datasets", "/datasets", "/datasets/1", "/bin", "/jobs", "/api/v1/jobs", "/words")
    works = {path: lambda path=path: get(path) for path in paths} | {
        "bin 500 photos and restore them": lambda: post(("/bin", some), ("/bin/restore", some)),
        "move 500 photos and back": lambda: post(("/datasets/2/photos", some), ("/datasets/1/photos", some)),
        "bin the dataset and restore it": delete_and_restore,
    }
    for name, work in works.items():
        if not only or name in only:
            first, later = milliseconds(work)
            print(f"{name}: {later:.0f} ms; the first time {first:.0f} ms", flush=True)


def drop(folder, photos):
    """Another connection writes all the while, as an upload would."""
    url = f"sqlite://{folder / 'drop.sqlite3'}"
    store, other, waits = open_store(url), open_store(url), []
    for start in range(0, photos, 1000):
        ids = range(start, start + 1000)
        store.put("old_parts", {photo: os.urandom(20_000) for photo in ids})
        store.insert("old_table", [(photo * 100 + key, photo) for photo in ids for key in range(100)])
    dropping, began = threading.Thread(target=store.drop, args=["old_"]), time.perf_counter()
    dropping.start()
    while dropping.is_alive():
        waits.append(time.perf_counter())
        other.put("new", {len(waits): b"x"})
        waits[-1] = time.perf_counter() - waits[-1]
        time.sleep(0.02)
    print(f"drop: {time.perf_counter() - began:.1f} s; longest wait of a writer: {1000 * max(waits):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=1_000_000)
    parser.add_argument("--home", type=Path, help="Keep the made-up library here, and use it again.")
    parser.add_argument("--only", nargs="*", help="The names of the lines wanted.")
    parser.add_argument("--drop", type=int, metavar="PHOTOS", help="Instead, time dropping an index of this size.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.drop:
            return drop(Path(scratch), given.drop)
        home = given.home or Path(scratch) / "home"
        is_new, os.environ["ANNOR_HOME"] = not home.exists(), str(home)
        set_up()
        if is_new:
            build(given.photos)
        return pages(given.only)


if __name__ == "__main__":
    main()
