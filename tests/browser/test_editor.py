import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from annotation.regions.geometry import from_geojson
from tests.browser.studio import Easel
from tests.photos import encode, image, jpeg
from tests.shapes import corners
from tests.support import PASSWORD, join, wait_for

SIZE = image("cat").size
TRIANGLE, SQUARE = [(40, 40), (140, 50), (90, 130)], corners(200, 100, 300, 200)


@pytest.fixture
def start(studio, new_page):
    """A stranger in the editor of a new campaign, whose id is the easel's `campaign`."""

    def enter(photos=None, size=SIZE, browser=None, **settings):
        campaign = studio.campaign(new_page(), photos, **settings)
        easel = Easel(new_page(**browser or {}), size)
        easel.campaign, easel.link = campaign, studio.link(campaign)
        return easel.enter(easel.link)

    return enter


def assert_rings(geometry, *rings, within=0.7):
    parts = geometry["coordinates"] if geometry["type"] == "MultiPolygon" else [geometry["coordinates"]]
    for stored, drawn in zip([ring for part in parts for ring in part], rings, strict=True):
        np.testing.assert_allclose(stored[:-1], drawn, atol=within)


def test_points_land_where_they_are_clicked_at_every_zoom_and_after_a_pan(start, studio):
    easel = start(completion_code="C0DE")
    rings = []
    for step, (x, y) in enumerate([(60, 60), (330, 80), (330, 95)]):
        easel.page.mouse.move(*easel.on_screen((x, y))[0])
        for _ in range(2 * step):
            easel.page.mouse.wheel(0, -300)
        if step:
            easel.page.keyboard.down("Space")
            easel.drag((x, y), (x - 4, y - 2))
            easel.page.keyboard.up("Space")
            easel.drag((x, y), (x - 1, y - 2), button="middle")
        side = 40 / 4**step
        rings.append([(x, y), (x + side, y), (x, y + side)])
        easel.outline(rings[-1])
    assert int(easel.page.locator("#zoom").inner_text()[:-1]) > 2000
    easel.submit()
    expect(easel.page.get_by_text("C0DE")).to_be_visible()
    (sent,) = studio.sent(easel.campaign)
    for region, ring, within in zip(sent["regions"], rings, (0.7, 0.25, 0.05), strict=True):
        assert_rings(region["geometry"], ring, within=within)
    assert (sent["absent"], sent["seconds"] > 0) == (["wall"], True)


def test_zooming_past_the_previews_pixels_brings_the_originals(start):
    easel = start([encode(Image.new("RGB", (3000, 2000), "navy"))], (3000, 2000))
    expect(easel.page.locator("#picture")).to_have_js_property("naturalWidth", 1920)
    easel.press("+", "+", "+")
    before = easel.on_screen((0, 0), (3000, 2000))
    expect(easel.page.locator("#picture")).to_have_js_property("naturalWidth", 3000)
    np.testing.assert_allclose(easel.on_screen((0, 0), (3000, 2000)), before, atol=0.1)


def test_a_phone_on_its_side_shows_the_photo_the_words_and_submit(start):
    page = start(browser={"has_touch": True, "viewport": {"width": 740, "height": 360}}).page
    for part in ("#picture", "#hint", "#words", "[data-command=submit]"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_a_large_exif_rotated_photo_is_drawn_on_upright_and_at_full_size(start, studio):
    upright, exif = Image.new("RGB", (2000, 3000), "navy"), Image.Exif()
    upright.paste("red", (200, 300, 1000, 900))
    exif[274] = 6
    easel = start([encode(upright.transpose(Image.Transpose.ROTATE_90), exif=exif)], upright.size)
    easel.ready()
    # The mark is found in a screenshot, so nothing here relies on the editor's own arithmetic.
    easel.page.screenshot(path=(shot := studio.site.home.folder / "shot.png"))
    red, green, _ = np.moveaxis(np.array(Image.open(shot).convert("RGB")), 2, 0)
    rows, columns = np.nonzero((red > 200) & (green < 50))
    for x, y in corners(columns.min(), rows.min(), columns.max() + 1, rows.max() + 1):
        easel.page.mouse.click(int(x), int(y))
    easel.press("Enter")
    easel.submit()
    easel.finished()
    assert_rings(studio.sent(easel.campaign)[0]["regions"][0]["geometry"], corners(200, 300, 1000, 900), within=10)


def test_every_tool_and_key(start, studio):
    easel = start(add_words=True)
    page, hole, part = easel.page, corners(220, 120, 250, 150), corners(330, 30, 380, 80)
    easel.click(*TRIANGLE[:2], (10, 200))
    easel.click((10, 200), button="right")
    page.mouse.dblclick(*easel.on_screen(TRIANGLE[2])[0])
    easel.drag(TRIANGLE[2], (100, 150))
    easel.click((90, 45))
    page.keyboard.down("Alt")
    easel.click(TRIANGLE[0])
    page.keyboard.up("Alt")

    easel.press("2")
    easel.click(*SQUARE)
    easel.press("n", "Shift+O")
    easel.outline(hole)
    page.get_by_role("button", name="Part").click()
    easel.outline(part)

    page.keyboard.type("<b>Nose\n")
    easel.press("Shift+R")
    easel.drag((20, 220), (70, 280))
    easel.press("Control+c", "Control+v", "Delete", "Control+z", "Control+y", "Shift+V")
    easel.drag((40, 250), (50, 240))
    easel.press("Shift+P", "Escape")
    page.keyboard.down("Shift")
    easel.drag(*corners(320, 200, 420, 280), (320, 201))
    page.keyboard.up("Shift")
    easel.has("<b>nose", 2)

    page.get_by_role("button", name="Hide cat").click()
    expect(page.locator("#resting path")).to_have_count(2)
    easel.press("?")
    expect(page.get_by_role("heading", name="Keys")).to_be_visible()
    easel.press("Escape", "Control+Enter")
    easel.finished()
    cat, wall, box, traced = studio.sent(easel.campaign)[0]["regions"]
    assert_rings(cat["geometry"], [(90, 45), (140, 50), (100, 150)], within=1)
    assert_rings(wall["geometry"], SQUARE, hole, part)
    assert_rings(box["geometry"], corners(30, 210, 80, 270), within=1)
    assert (box["tag"], box["box"], wall["tag"]) == ("<b>nose", True, "wall")
    assert from_geojson(traced["geometry"]).area == pytest.approx(8000, rel=0.03)


def test_touch_and_pen_on_a_phone(start, studio):
    easel = start(browser={"has_touch": True, "viewport": {"width": 380, "height": 700}})
    page, device = easel.page, easel.page.context.new_cdp_session(easel.page)
    ((x, y),) = easel.on_screen((200, 150))
    for kind, apart in (("touchStart", 30), ("touchMove", 45), ("touchMove", 60), ("touchEnd", None)):
        fingers = [{"x": x + side * apart, "y": y, "id": side + 1} for side in (-1, 1) if apart]
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    expect(page.locator("#zoom")).to_have_text("200%")
    ring = corners(150, 110, 230, 180)
    for at in easel.on_screen(*ring):
        page.touchscreen.tap(*at)
    page.get_by_role("button", name="Close shape").tap()

    page.get_by_role("button", name="wall").first.tap()
    page.get_by_role("button", name="Box").tap()
    begin, end = easel.on_screen((160, 120), (250, 190))
    for kind, (x, y) in (("mousePressed", begin), ("mouseMoved", end), ("mouseReleased", end)):
        device.send("Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, "button": "left", "pointerType": "pen"})
    page.get_by_role("button", name="Submit", exact=True).tap()
    easel.finished()
    cat, wall = studio.sent(easel.campaign)[0]["regions"]
    assert_rings(cat["geometry"], ring)
    assert_rings(wall["geometry"], corners(160, 120, 250, 190))


def test_a_reload_keeps_even_a_half_drawn_shape_and_so_does_the_server(start, studio):
    easel = start()
    easel.outline(TRIANGLE)
    easel.click(*SQUARE[:2])
    easel.page.reload()
    easel.click(SQUARE[2])
    easel.saved()
    easel.page.evaluate(
        "for (const key of Object.keys(localStorage)) if (!key.includes('guided')) delete localStorage[key]"
    )
    easel.page.reload()
    easel.click(SQUARE[3], SQUARE[0])
    easel.submit()
    easel.finished()
    for region, ring in zip(studio.sent(easel.campaign)[0]["regions"], (TRIANGLE, SQUARE), strict=True):
        assert_rings(region["geometry"], ring)


@pytest.mark.parametrize("tab", ["stays open", "closes"])
def test_work_submitted_without_a_network_is_sent_later(start, studio, new_page, tab):
    easel = start()
    context, url = easel.page.context, easel.page.url
    context.set_offline(True)
    easel.outline(TRIANGLE)
    easel.submit()
    expect(easel.page.get_by_role("alert")).to_contain_text("cannot be reached")
    assert studio.sent(easel.campaign) == []
    if tab == "closes":
        easel.page.close()
    context.set_offline(False)
    if tab == "closes":
        easel.page = new_page(context)
        easel.page.goto(url)
    easel.finished()
    (sent,) = studio.sent(easel.campaign)
    assert_rings(sent["regions"][0]["geometry"], TRIANGLE)


def test_an_expired_login_keeps_the_work_until_the_worker_is_back(studio, new_page, site):
    easel = Easel(page := new_page(), SIZE)
    join(page, site.admin.post("/invitations", json={"role": "worker"}).json()["url"], "returning")
    campaign = studio.campaign(new_page(), workers=["returning"])
    page.reload()
    page.get_by_role("link", name="Start").click()
    page.get_by_role("button", name="Start drawing").click()
    page.context.clear_cookies()
    easel.outline(TRIANGLE)
    easel.submit()
    page.get_by_role("link", name="Sign in again").click()
    page.get_by_role("link", name="Sign in").click()
    page.get_by_label("Name").fill("returning")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    easel.finished()
    assert_rings(studio.sent(campaign)[0]["regions"][0]["geometry"], TRIANGLE)


def test_a_platform_worker_who_lost_the_cookie_still_has_this_browsers_draft(start):
    easel = start()
    easel.outline(TRIANGLE)
    easel.saved()
    easel.page.context.clear_cookies()
    easel.page.goto(easel.link)
    easel.page.get_by_role("button", name="Start").click()
    easel.has("cat", 1)


def test_a_stale_tab_shows_the_conflict_and_loses_neither_version(start, studio, new_page):
    stale = start()
    newer = Easel(new_page(stale.page.context), SIZE)
    newer.page.goto(stale.page.url)
    newer.outline(SQUARE)
    newer.saved()
    stale.page.bring_to_front()
    stale.outline(TRIANGLE)
    stale.page.get_by_role("button", name="Keep both").click()
    stale.has("cat", 2)
    stale.submit()
    stale.finished()
    assert len(studio.sent(stale.campaign)[0]["regions"]) == 2


def test_a_stale_tab_that_submits_is_shown_the_newer_draft(start, studio, new_page):
    stale = start()
    stale.outline(TRIANGLE)
    stale.press("2", "0")
    stale.saved()
    newer = Easel(new_page(stale.page.context), SIZE)
    newer.page.goto(stale.page.url)
    newer.outline(SQUARE)
    newer.saved()
    newer.page.close()
    stale.press("Control+Enter")
    stale.page.get_by_role("button", name="Keep both").click()
    stale.has("cat", 2)
    expect(stale.page.get_by_role("alert")).to_contain_text("has not been submitted")
    assert studio.sent(stale.campaign) == []
    stale.press("Control+Enter")
    stale.finished()
    assert len(studio.sent(stale.campaign)[0]["regions"]) == 2


@pytest.mark.parametrize("tab", ["submits", "closes"])
def test_a_stale_tab_keeps_its_shapes_after_a_send_back(start, studio, new_page, site, tab):
    stale = start()
    newer = Easel(new_page(stale.page.context), SIZE)
    newer.page.goto(stale.page.url)
    newer.outline(SQUARE)
    newer.submit()
    newer.finished()
    newer.page.close()
    site.admin.post(f"/assignments/{studio.work(stale.campaign)[0]['assignment']}/send-back", json={"note": "More"})
    stale.page.context.set_offline(True)
    stale.outline(TRIANGLE)
    if tab == "closes":
        context, url = stale.page.context, stale.page.url
        stale.page.close()
        context.set_offline(False)
        new_page(context).goto(url)
        (kept,) = wait_for(lambda: studio.work(stale.campaign)[0]["set_aside"])
        assert_rings(kept["regions"][0]["geometry"], TRIANGLE)
        return
    stale.submit()
    expect(stale.page.locator("#saved")).to_have_text("Sending…")
    stale.page.context.set_offline(False)
    stale.page.get_by_role("button", name="Keep both").click()
    stale.has("cat", 2)
    expect(stale.page.locator("#note")).to_contain_text("More")
    stale.press("Control+Enter")
    stale.finished()
    assert [len(each["regions"]) for each in studio.sent(stale.campaign)] == [1, 2]


@pytest.mark.parametrize("edit", ["a stray point", "a new shape"])
def test_only_a_changed_answer_takes_back_a_waiting_submission_and_the_banner_says_so(start, studio, edit):
    easel = start()
    alert = easel.page.get_by_role("alert")
    easel.ready()
    easel.page.context.set_offline(True)
    easel.outline(TRIANGLE)
    easel.submit()
    expect(alert).to_contain_text("cannot be reached")
    easel.click(*SQUARE[:1] if edit == "a stray point" else [*SQUARE, SQUARE[0]])
    easel.page.context.set_offline(False)
    if edit == "a new shape":
        easel.saved()
        expect(alert).to_contain_text("has not been submitted")
        easel.press("Control+Enter")
    easel.finished()
    assert len(studio.sent(easel.campaign)[0]["regions"]) == (1 if edit == "a stray point" else 2)


def test_a_refused_region_is_pointed_out_and_the_drawing_stays(start, studio):
    easel = start()
    easel.outline(TRIANGLE)
    easel.press("Escape")
    easel.outline([(200, 0), (300, 0), (250, 60)])
    easel.drag((250, 60), (250, -5))
    easel.press("Escape", "Escape")
    easel.submit()
    expect(easel.page.get_by_role("alert")).to_contain_text("Region 2 (“cat”): The shape has no area.")
    easel.has("cat", 2)
    easel.press("Delete", "Control+Enter")
    easel.finished()
    assert len(studio.sent(easel.campaign)[0]["regions"]) == 1


def test_the_next_photo_is_preloaded_and_a_skip_has_its_reason(start, studio):
    easel = start([jpeg("cat"), jpeg("cat", 2)])
    fetched = (
        "performance.getEntriesByType('resource').map((each) => each.name).filter((name) => name.endsWith('/photo'))"
    )
    urls = wait_for(lambda: len(found := easel.page.evaluate(fetched)) == 2 and found)
    easel.page.get_by_role("button", name="Skip", exact=True).click()
    easel.page.get_by_label("too dark").check()
    easel.page.get_by_role("button", name="Skip it").click()
    expect(easel.page.locator("#picture")).to_have_js_property("src", urls[1])
    assert [each["note"] for each in studio.work(easel.campaign)] == ["Too dark, blurred or small"]


def test_a_photo_that_cannot_be_shown_can_be_skipped(studio, new_page):
    campaign, page = studio.campaign(new_page()), new_page()
    page.route("**/photo", lambda route: route.fulfill(status=400))
    page.goto(studio.link(campaign))
    page.get_by_role("button", name="Start").click()
    page.get_by_role("alert").get_by_role("button", name="Skip it").click()
    expect(page.get_by_role("heading", name="no work left")).to_be_visible()
    assert [each["note"] for each in studio.work(campaign)] == ["The photo could not be loaded."]
