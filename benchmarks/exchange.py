"""Seconds to import, export, back up and restore, through the command line, the API and the site.

python -m benchmarks.exchange FOLDER SCRATCH STEP...

import    a first import, index and all, by each way in
fill      not timed: make a library of the folder's photos in SCRATCH, for the two steps below
commands  preview, a repeated import, a label file alone, export, backup and restore
site      preview and export, through the API and in Chromium
"""

import json
import os
import shutil
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from tests.support import Home, Site, join, launch_chromium, wait_for

REGIONS_A_PHOTO = 10


@contextmanager
def timed(what):
    start = time.perf_counter()
    yield
    print(f"{what:44} {time.perf_counter() - start:6.2f} s", flush=True)


def command(what, home, *arguments):
    with timed(f"{what}, command"):
        (result,) = home.json(*arguments)
    return result


def job(api, path, **request):
    address = f"{path}/{api.post(path, **request).json()['id']}"
    ended = wait_for(lambda: (row := api.get(address).json())["progress"] is None and row, 600, 0.1)
    assert not ended["error"], ended["error"]
    return ended


@contextmanager
def serving(home):
    with Site(home) as site, sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page()
        page.set_default_timeout(600_000)
        join(page, site.printed(r"link: (\S+)"), "owner")
        api = site.user("script", "admin")
        time.sleep(4)  # The workers load the network.
        yield site, api, page


def first_import(folder, scratch):
    command("Import", Home(scratch / "command"), "import", folder)
    with serving(Home(scratch / "site")) as (site, api, page):
        with timed("Import of a zip, API"), open(shutil.make_archive(scratch / "set", "zip", folder), "rb") as file:  # noqa: PTH123
            job(api, "/imports", files={"file": file}, data={"start": True, "dataset": "by the API"})
        page.goto(f"{site.url}/exchange")
        with timed("Upload and preview, site"):
            page.set_input_files("#folder", folder)
            page.wait_for_selector("#options")
        with timed("Import, site"):
            page.click("#options .primary")
            page.get_by_text("Imported into").wait_for()


def fill(folder, scratch):
    """Every photo is given the first one's place in the index, of which only the size matters here."""
    os.environ["ANNOR_HOME"] = str(scratch / "home")
    from annor_web.startup import set_up

    set_up()
    from annor_web.exchange.importing.datasets import shared_dataset
    from annor_web.exchange.importing.photos import import_photos
    from annor_web.jobs.models import Job
    from annor_web.library.models import Photo
    from annor_web.tagging import generations, parts, taggers
    from annor_web.tagging.files import warm_up
    from annotation.formats.registry import read_collection
    from indexing.photo_index import PhotoIndex

    import_photos(found := read_collection(folder), shared_dataset(folder.name), True, parts=[])
    warm_up(found.words)
    photos, auto = list(Photo.objects.all()), taggers.tagger()
    image, index = parts.pixels_of(photos[0]), PhotoIndex(taggers.store_of(generations.serving()))
    index.insert(dict.fromkeys((each.pk for each in photos), index.description(image)))
    auto.embeddings.put(dict.fromkeys((each.pk for each in photos), auto.embeddings.of_image(image)))
    Photo.objects.update(status="ready", described=True)
    Job.objects.all().delete()
    outline(photos, found.words, scratch / "labels/regions.json")


def outline(photos, words, file):
    """A COCO file of twelve-sided polygons."""
    random, turn = np.random.default_rng(0), np.linspace(0, 2 * np.pi, 12, endpoint=False)
    shape = 20 * np.column_stack([np.cos(turn), np.sin(turn)])
    annotations = [
        {
            "image_id": photo.pk,
            "category_id": int(random.integers(len(words))),
            "segmentation": [(shape + random.uniform(20, 100, 2)).round(1).ravel().tolist()],
        }
        for photo in photos
        for _ in range(REGIONS_A_PHOTO)
    ]
    images = [{"id": each.pk, "file_name": each.name} for each in photos]
    categories = [{"id": number, "name": word} for number, word in enumerate(words)]
    file.parent.mkdir()
    file.write_text(json.dumps({"images": images, "categories": categories, "annotations": annotations}))


def commands(folder, scratch):
    home, labels = Home(scratch / "home"), scratch / "labels/regions.json"
    command("Preview", home, "import", folder, "--preview")
    command("The same import again", home, "import", folder)
    print(command("Regions alone", home, "import", labels, "--dataset", folder.name))
    command("Export as COCO", home, "export", scratch / "out", "--format", "coco")
    print(command("Backup", home, "backup", scratch / "backup"))
    command("Restore", Home(scratch / "restored"), "restore", scratch / "backup")


def through_the_site(folder, scratch):
    with serving(Home(scratch / "home")) as (site, api, page):
        with timed("Preview, API"):
            job(api, "/imports", json={"path": str(folder)})
        with timed("Export as COCO and download, API"):
            api.get(f"/exports/{job(api, '/exports', json={'format': 'coco'})['id']}/download")
        page.goto(f"{site.url}/exchange")
        with timed("Upload and preview, site"):
            page.set_input_files("#folder", folder)
            page.wait_for_selector("#options")
        page.goto(f"{site.url}/export")
        with timed("Export as COCO and download, site"), page.expect_download() as download:
            page.check("[value=coco]")
            page.click("form .primary")
            page.get_by_role("link", name="Download").click()
        download.value.path()


STEPS = {"import": first_import, "fill": fill, "commands": commands, "site": through_the_site}

if __name__ == "__main__":
    for step in sys.argv[3:]:
        STEPS[step](*(Path(each).resolve() for each in sys.argv[1:3]))
