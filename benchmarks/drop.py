"""Dropping an old generation of the index, made up, beside a writer.

python -m benchmarks.drop PHOTOS
"""

import os
import sys
import tempfile
import threading
import time
from pathlib import Path

from indexing.stores import open_store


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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        drop(Path(scratch), int(sys.argv[1]))
