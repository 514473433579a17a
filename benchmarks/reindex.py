"""Uploads, tag requests and searches against a site with one worker, while it reindexes everything.

python -m benchmarks.reindex PHOTO FOLDER
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support import Home, Site

DESCRIPTION = "an animal among trees"


def visit(member, photo):
    """Seconds from an upload to its tags, and for each request that follows whether it failed."""
    began = time.perf_counter()
    # Bytes after the end of a JPEG make it a new photo with the same pixels.
    found = member.settled(member.upload(photo.read_bytes() + os.urandom(8)))
    seconds, path = time.perf_counter() - began, f"/photos/{found['id']}"
    answers = [
        member.put(f"{path}/tags/quorvex", json={"present": True}),
        member.get(f"{path}?method=annor-lg"),
        member.get(f"{path}/copies"),
        *(
            member.get("/search", params=query)
            for query in ({"q": "quorvex"}, {"q": DESCRIPTION}, {"like": found["id"]})
        ),
    ]
    return seconds, [bool(found["error"]), *(not each.ok or bool(each.json().get("error")) for each in answers)]


def main(photo, folder):
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(scratch)
        photos = home.json("import", folder)[0]["photos"]
        with Site(home, "--workers", 1) as site:
            admin, member, visits = site.user("admin", "admin"), site.user("member"), []
            idle = [visit(member, photo)[0] for _ in range(6)][1:]
            began, job = time.perf_counter(), admin.post("/reindex").json()["id"]
            while any(each["state"] in ("waiting", "running") for each in admin.get("/jobs").json()["results"]):
                visits.append(visit(member, photo))
                time.sleep(0.5)
            assert admin.get(f"/jobs/{job}").json()["result"]["switched"]
            print(f"Reindexed {photos} photos in {time.perf_counter() - began:.0f} s")
    seconds, failures = [each for each, _ in visits], [failed for _, some in visits for failed in some]
    print(f"{len(visits)} uploads; failed, of those and the requests after them: {sum(failures)} of {len(failures)}")
    print(f"To tags: median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s")
    print(f"To tags before the reindex: median {statistics.median(idle):.2f} s")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
