"""Remake the docs' screenshots, on a scratch site in Chromium.

    python -m scripts.screenshots

It shows only those of scikit-image's samples that are in the public domain or under CC0. docs/notices.md credits each.
"""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from indexing.networks.sam import shared_sam
from tests.browser.studio import Easel, Studio
from tests.photos import image, jpeg
from tests.support import Home, Site, join, launch_chromium

DOCS = Path(__file__).resolve().parent.parent / "docs"
SHOTS = {"rocket": (0, 7), "coffee": (0, 7, 22), "cat": (0, 7, 22)}


def shoot(page: Page, name: str) -> None:
    page.mouse.move(0, 0)
    page.wait_for_load_state("networkidle")
    page.wait_for_timeout(1500)
    Image.open(io.BytesIO(page.screenshot())).convert("RGB").save(DOCS / name, quality=72, optimize=True)


def library(site: Site, page: Page) -> None:
    """A photo that has learned a word from two others, and a search for that word."""
    join(page, site.admin.post("/invitations", json={}).json()["url"], "member")
    shots = {f"{subject}-{shot}.jpg": jpeg(subject, shot) for subject in SHOTS for shot in SHOTS[subject]}
    page.set_input_files("#files", [{"name": n, "mimeType": "image/jpeg", "buffer": b} for n, b in shots.items()])
    expect(page.locator("#uploads-summary")).to_contain_text(f"{len(shots)} of {len(shots)} tagged")
    for name in ("cat-7.jpg", "cat-22.jpg", "cat-0.jpg"):
        page.goto(site.url)
        page.locator("#grid").get_by_alt_text(name).click()
        expect(page.locator("#tags .tag").first).to_be_visible()
        if name != "cat-0.jpg":
            page.keyboard.press("a")
            page.keyboard.type("chelsea\n")
            expect(page.locator("#tags").get_by_text("chelsea", exact=True)).to_be_visible()
            page.wait_for_timeout(500)
    shoot(page, "photo.jpg")
    page.goto(f"{site.url}/search?q=chelsea OR rocket OR a cup of coffee")
    expect(page.locator(".hits .tile").first).to_be_visible()
    shoot(page, "search.jpg")


def editor(site: Site, admin: Page, worker: Page) -> None:
    """A worker's assignment, with two words outlined by Assist."""
    studio = Studio(site)
    campaign = studio.campaign(admin, [jpeg("coffee")], name="Tableware", words=["spoon", "cup", "saucer"])
    easel = Easel(worker, image("coffee").size).enter(studio.link(campaign))
    easel.press("Shift+S")
    easel.drag((320, 62), (428, 328))
    easel.has("spoon", 1)
    easel.press("Enter", "2")
    easel.drag((168, 14), (412, 308))
    easel.has("cup", 1)
    easel.click((288, 145))  # The box alone leaves the coffee out.
    worker.wait_for_timeout(1500)
    easel.press("Enter")
    shoot(worker, "editor.jpg")


def main() -> None:
    expect.set_options(timeout=120_000)
    shared_sam().compile()
    with tempfile.TemporaryDirectory() as home, Site(Home(home), "--workers", 1) as site, sync_playwright() as driver:
        site.admin = site.user("admin", "admin")
        browser = launch_chromium(driver)
        member, admin, worker = (browser.new_page(viewport={"width": 1300, "height": 720}) for _ in range(3))
        library(site, member)
        editor(site, admin, worker)


if __name__ == "__main__":
    main()
