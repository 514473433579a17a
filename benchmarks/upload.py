"""From choosing a photo in Chromium to its tags on the page, idle and during an import; then idle memory.

python -m benchmarks.upload PHOTO BULK_FOLDER
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from tests.support import Home, Site, join, launch_chromium, wait_for

UPLOADS = 15
# The clock runs in the page, from the picker's event to the first tag of the new card.
STOPWATCH = """() => {
    window.taken = new Promise((resolve) => {
        let start;
        document.addEventListener("change", () => (start = performance.now()), {capture: true, once: true});
        new MutationObserver(() => document.querySelector(".chip") && resolve(performance.now() - start))
            .observe(document.body, {childList: true, subtree: true});
    });
}"""


def time_uploads(what, page, photo, scratch):
    seconds = []
    for _ in range(UPLOADS):
        # Bytes after the end of a JPEG make it a new photo with the same pixels.
        scratch.write_bytes(photo.read_bytes() + os.urandom(8))
        page.evaluate(STOPWATCH)
        page.set_input_files("#files", scratch)
        seconds.append(page.evaluate("window.taken") / 1000)
        page.click("#uploads-clear")
        time.sleep(0.3)
    print(f"{what:18} median {statistics.median(seconds):.2f} s, worst of {UPLOADS} {max(seconds):.2f} s")


def memory(what, site):
    time.sleep(2)
    used = [each.memory_full_info() for each in (psutil.Process(site.process.pid), *site.workers())]
    resident, shared_once = sum(each.rss for each in used), sum(getattr(each, "pss", each.rss) for each in used)
    print(f"{what:18} {len(used)} processes, RSS {resident / 1e9:.2f} GB, PSS {shared_once / 1e9:.2f} GB")


def main(photo, bulk):
    with tempfile.TemporaryDirectory() as folder, Site(Home(folder)) as site, sync_playwright() as playwright:
        page, scratch = launch_chromium(playwright).new_page(), Path(folder, "photo.jpg")
        join(page, site.printed(r"link: (\S+)"), "owner")
        member = site.user("member")
        first = member.settled(member.upload(photo.read_bytes()))
        time.sleep(2)
        time_uploads("idle", page, photo, scratch)
        memory("after tagging", site)

        importing = site.home.start("import", bulk, "--dataset", "bulk", stdout=subprocess.DEVNULL)
        wait_for(lambda: len(member.get("/photos?dataset=bulk").json().get("results", ())) == 100, pause=1)
        time_uploads("during an import", page, photo, scratch)
        assert importing.poll() is None, "The import ended too soon; give a larger folder."
        importing.wait()
        member.put(f"/photos/{first['id']}/tags/quorvex", json={"present": True})
        time_uploads("after the import", page, photo, scratch)
        memory("and a new word", site)


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
