"""Driving campaigns and the editor in a real browser, for the tests and the benchmarks."""

import json
from itertools import count

from playwright.sync_api import expect

from tests.photos import jpeg
from tests.support import join


class Studio:
    """Makes campaigns, each on the private uploads of an admin of its own."""

    def __init__(self, site):
        self.site, self._numbers = site, count()

    def campaign(self, page, photos=None, **settings):
        """Signs `page` in as the admin."""
        name = f"owner {next(self._numbers)}"
        join(page, self.site.admin.post("/invitations", json={"role": "admin"}).json()["url"], name)
        headers = {"X-CSRFToken": page.locator("meta[name=csrf-token]").get_attribute("content")}
        root = f"{self.site.url}/api/v1"
        for data in photos or [jpeg("cat")]:
            file = {"name": "photo.jpg", "mimeType": "image/jpeg", "buffer": data}
            assert page.request.post(f"{root}/photos", multipart={"file": file}, headers=headers).ok
        given = {"name": "Pets", "dataset": f"{name}’s uploads", "words": ["cat", "wall"], "workers_per_photo": 1}
        response = page.request.post(f"{root}/campaigns", data=given | settings, headers=headers)
        assert response.ok, response.text()
        return response.json()["id"]

    def link(self, campaign, worker="abc"):
        made = self.site.admin.post(f"/campaigns/{campaign}/links", json={"parameter": "PROLIFIC_PID"})
        return made.json()["url"].replace("{{%PROLIFIC_PID%}}", worker)

    def work(self, campaign):
        """The raw export."""
        return [json.loads(line) for line in self.site.admin.get(f"/campaigns/{campaign}/submissions").iter_lines()]

    def sent(self, campaign):
        return [one["sent"] for each in self.work(campaign) for one in each["submissions"]]


class Easel:
    """The editor on a page. Points are in pixels of the photo, and go by where the photo really is on the screen."""

    def __init__(self, page, size):
        self.page, self.size = page, size

    def enter(self, link):
        self.page.goto(link)
        self.page.get_by_role("button", name="start").click()
        self.page.get_by_role("button", name="Start drawing").click()
        return self

    def ready(self):
        expect(self.page.locator("#editor")).not_to_have_attribute("inert", "")
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def on_screen(self, *points):
        self.ready()
        box = self.page.locator("#picture").bounding_box()
        return [
            (box["x"] + x * box["width"] / self.size[0], box["y"] + y * box["height"] / self.size[1]) for x, y in points
        ]

    def click(self, *points, **options):
        for at in self.on_screen(*points):
            self.page.mouse.click(*at, **options)

    def outline(self, ring):
        self.click(*ring, ring[0])

    def drag(self, *points, **options):
        first, *rest = self.on_screen(*points)
        self.page.mouse.move(*first)
        self.page.mouse.down(**options)
        for at in rest:
            self.page.mouse.move(*at, steps=3)
        self.page.mouse.up(**options)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def has(self, word, shapes):
        expect(self.page.locator(".layer", has_text=word)).to_contain_text(f"{shapes} drawn")

    def saved(self):
        expect(self.page.locator("#saved")).to_have_text("Saved")

    def submit(self):
        """Having answered only the first word."""
        self.press("Control+Enter")
        self.page.get_by_role("button", name="They are not visible").click()

    def finished(self):
        expect(self.page.get_by_role("heading", name="All done")).to_be_visible()
