import base64
import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_campaigns import audit
from tests.photos import jpeg

DROP = """(data) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], "dropped.jpg"));
  document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""


@pytest.fixture
def stocked(page):
    """A member's library, under names that give nothing away."""
    photos = [("cat", 0), ("cat", 1), ("cat", 2), ("coffee", 0), ("rocket", 0)]
    given = [{"name": f"{n}.jpg", "mimeType": "image/jpeg", "buffer": jpeg(*each)} for n, each in enumerate(photos)]
    page.set_input_files("#files", given)
    expect(page.locator("#uploads-summary")).to_contain_text("5 of 5 tagged")
    return page


def search(page, text):
    page.get_by_role("combobox", name="Search").fill(text)
    page.keyboard.press("Enter")


def test_from_a_search_to_a_taught_word_and_back(stocked):
    page, tiles = stocked, stocked.locator(".hits .tile")
    page.keyboard.type("/roc")
    page.get_by_role("option", name="rocket", exact=True).click()
    expect(tiles).to_have_count(1)
    search(page, "cat OR coffee")
    expect(tiles).to_have_count(4)
    page.go_back()
    expect(tiles).to_have_count(1)
    page.go_forward()
    expect(tiles).to_have_count(4)

    tiles.get_by_alt_text("0.jpg").click()
    expect(page.locator("#lightbox-why")).to_contain_text(re.compile("cat”?: suggested"))
    audit(page)
    page.keyboard.press("y")
    page.keyboard.press("Escape")
    tiles.get_by_alt_text("3.jpg").hover()
    page.get_by_role("button", name="Wrong: 3.jpg").click()
    expect(page.locator("#lesson-count")).to_have_text("1 right · 1 wrong")
    audit(page)
    page.get_by_label("The tag", exact=True).fill('<b>"Quorvex"')
    page.keyboard.press("Control+Enter")
    expect(tiles.first.locator(".why")).to_have_text('✓ <b>"quorvex"')
    expect(tiles.nth(2).locator(".why")).to_contain_text('<b>"quorvex" · ')
    expect(tiles.get_by_alt_text("3.jpg")).to_have_count(0)

    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("heading", name="Nothing found")).to_be_visible()
    audit(page)
    page.get_by_role("button", name="Show the closest anyway").click()
    expect(tiles).to_have_count(5)
    search(page, "x" * 600)
    expect(page.locator("#grid-end")).to_contain_text("at most 500 characters")


def test_a_dropped_photo_stays_in_the_address_and_hits_can_be_deleted(stocked):
    page, tiles = stocked, stocked.locator(".hits .tile")
    page.get_by_role("link", name="Search").click()
    expect(tiles).to_have_count(5)
    page.evaluate(DROP, base64.b64encode(jpeg("cat", 4)).decode())
    expect(tiles).to_have_count(3)
    page.reload()
    expect(tiles).to_have_count(3)
    for key in ("ArrowRight", "y", "y"):
        page.keyboard.press(key)
    page.get_by_role("button", name="Delete ✓").click()
    expect(tiles).to_have_count(1)
    page.get_by_role("button", name="Undo").click()
    expect(tiles).to_have_count(3)


def test_the_review_queue_goes_word_by_word(stocked, site):
    page = stocked
    page.goto(f"{site.url}/review?word=cat")
    expect(page.get_by_role("heading", level=1)).to_have_text("Which of these show “cat”?")
    audit(page)
    page.get_by_role("button", name="The rest are right").click()
    page.get_by_role("button", name="Save as tag").click()
    expect(page.locator("#toast")).to_contain_text("Saved “cat”")
    page.get_by_role("button", name="Next word").click()
    page.goto(f"{site.url}/search?q=cat&origin=correction")
    expect(page.locator(".why").first).to_have_text("✓ cat")
