"""Frames a second while scrolling the search page's grid, with every photo of ANNOR_HOME in it.

python -m benchmarks.grid
"""

import os
import time

from playwright.sync_api import sync_playwright

from tests.support import Home, Site, join, launch_chromium

MOST, FRAMES = 10_000, 240
SCROLL = """async (frames) => {
  const times = [];
  for (let frame = 0; frame <= frames; frame++) {
    times.push(await new Promise(requestAnimationFrame));
    scrollBy(0, -25);
  }
  return times.slice(1).map((time, place) => time - times[place]).sort((a, b) => a - b);
}"""

with Site(Home(os.environ["ANNOR_HOME"]), "--workers", 0) as site, sync_playwright() as playwright:
    page = launch_chromium(playwright).new_page(viewport={"width": 1280, "height": 800})
    link = site.user(f"admin {time.time()}", "admin").post("/invitations", json={}).json()["url"]
    join(page, link, f"member {time.time()}")
    page.goto(f"{site.url}/search?limit=500")
    while page.is_visible("#grid-end") and page.locator(".tile").count() < MOST:
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        page.wait_for_timeout(100)
    gaps = page.evaluate(SCROLL, FRAMES)
    print(f"{page.locator('.tile').count():,} tiles: {1000 * FRAMES / sum(gaps):.0f} frames a second", end=", ")
    print(f"the slowest {gaps[-1]:.0f} ms")
