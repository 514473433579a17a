from playwright.sync_api import expect

from tests.browser.studio import Easel
from tests.node import node_modules
from tests.photos import image, jpeg
from tests.shapes import corners, summary
from tests.support import join

SIZE = image("cat").size


def audit(page):
    """No serious violation in light or dark, and nothing wider than a small phone."""
    page.evaluate((node_modules() / "axe-core/axe.min.js").read_text() + ";0")
    for scheme, width in (("dark", 380), ("light", 1280)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 720})
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        serious = [
            (each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")
        ]
        assert (serious, page.evaluate("document.documentElement.scrollWidth")) == ([], width), page.url


def test_from_a_new_campaign_to_accepted_regions(site, new_page):
    admin, worker = new_page(), Easel(new_page(), SIZE)
    join(admin, site.admin.post("/invitations", json={"role": "admin"}).json()["url"], "organiser")
    admin.set_input_files("#files", {"name": "cat.jpg", "mimeType": "image/jpeg", "buffer": jpeg("cat")})
    expect(admin.locator("#grid .tile")).to_have_count(1)
    admin.get_by_role("link", name="Campaigns").click()
    admin.get_by_role("link", name="New campaign").click()
    admin.get_by_label("Name, which").fill("Cats <i>")
    admin.get_by_label("Words to outline").select_option("fixed")
    admin.get_by_label("The list").fill("Cat, wall")
    admin.get_by_label("Instructions").fill("Leave out the whiskers.")
    admin.get_by_label("Workers per photo").fill("1")
    audit(admin)
    admin.get_by_role("button", name="Create campaign").click()
    admin.get_by_role("button", name="Make an invitation").click()
    expect(admin.locator("#secret")).to_be_visible()

    worker.page.goto(admin.locator("#secret input").input_value())
    audit(worker.page)
    worker.page.get_by_label("Your name").fill("visitor")
    worker.page.get_by_role("button", name="Start").click()
    expect(worker.page.get_by_role("dialog")).to_contain_text("Leave out the whiskers.")
    audit(worker.page)
    worker.page.get_by_role("button", name="Start drawing").click()
    worker.outline(corners(50, 50, 150, 150))
    audit(worker.page)
    worker.submit()
    worker.finished()

    admin.reload()
    expect(admin.get_by_role("heading", name="1 of 1 photos complete")).to_be_visible()
    audit(admin)
    admin.get_by_role("link", name="Review 1").click()
    audit(admin)
    admin.get_by_label("visitor", exact=True).uncheck()
    expect(admin.locator(".easel path:not([hidden])")).to_have_count(1)
    admin.get_by_text("Send back").click()
    admin.get_by_label("should fix").fill("Take in the ears")
    admin.get_by_role("button", name="Send", exact=True).click()
    expect(admin.get_by_role("heading", name="Nothing here")).to_be_visible()

    worker.page.reload()
    expect(worker.page.locator("#note")).to_contain_text("Take in the ears")
    worker.press("Shift+V")
    worker.drag((100, 100), (120, 100))
    worker.press("Control+Enter")
    worker.finished()

    admin.reload()
    admin.keyboard.press("e")
    admin.get_by_role("button", name="Start drawing").click()
    Easel(admin, SIZE).outline(corners(300, 50, 400, 150))
    admin.get_by_role("button", name="Save and accept").click()
    admin.get_by_role("link", name="Accepted 1").click()
    admin.get_by_role("link", name="cat.jpg").click()
    expect(admin.locator(".overlay path")).to_have_count(2)
    regions = site.admin.get(f"/photos/{admin.url.rpartition('/')[2]}/regions").json()["results"]
    assert [round(bounds[0], -1) for _, bounds in summary(regions)] == [70, 300]


def test_a_member_outlines_their_own_photo(page):
    page.set_input_files("#files", {"name": "cat.jpg", "mimeType": "image/jpeg", "buffer": jpeg("cat")})
    page.locator("#grid a").click()
    page.get_by_role("link", name="Draw regions").click()
    page.get_by_role("button", name="Start drawing").click()
    page.keyboard.type("left eye\n")
    easel = Easel(page, SIZE)
    easel.outline(corners(140, 90, 200, 150))
    page.reload()
    easel.has("left eye", 1)
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".overlay path")).to_have_count(1)
    page.get_by_role("button", name="Reject left eye").click()
    expect(page.locator(".overlay path")).to_have_count(0)
