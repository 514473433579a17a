import shapely
from playwright.sync_api import expect

from annotation.regions.geometry import iou, parse, to_geojson
from indexing.networks.dino import shared_dino
from indexing.networks.sam import shared_sam
from tests.browser.studio import Easel
from tests.scene import DOT, MOVED_RING, MOVED_SLAB, RING, SCENE_SIZE, SLAB, rearranged_jpeg, scene_jpeg
from tests.support import wait_for


def open_scene(studio, page, **settings):
    shared_sam().compile()
    campaign = studio.campaign(page, [scene_jpeg()], **settings)
    return campaign, studio.link(campaign)


def test_clicks_a_box_and_zoom_give_shapes_that_can_be_edited(studio, new_page):
    campaign, link = open_scene(studio, new_page())
    page = new_page()
    easel = Easel(page, SCENE_SIZE).enter(link)
    easel.press("Shift+S")
    easel.click((800, 400))
    easel.has("cat", 1)
    easel.click((600, -8))
    expect(page.get_by_text("That click is outside the photo.")).to_be_visible()
    easel.press("Enter", "Shift+ArrowRight", "Shift+ArrowLeft")

    easel.drag((80, 100), (480, 500))
    easel.click((280, 300), button="right")
    easel.press("Enter")
    page.mouse.move(*easel.on_screen((420, 690))[0])
    for _ in range(3):
        page.mouse.wheel(0, -400)
    expect(page.locator("#zoom")).to_have_text("800%")
    easel.click((420, 690))
    easel.submit()  # Before the answer has come.
    easel.finished()

    regions = studio.sent(campaign)[0]["regions"]
    assert [each["made"] for each in regions] == ["assisted"] * 3
    for region, truth in zip(regions, (SLAB, RING, DOT), strict=True):
        assert iou(parse(region["geometry"]), truth) > 0.85


def test_a_finger_can_leave_a_place_out(studio, new_page):
    campaign, link = open_scene(studio, new_page())
    page = new_page(has_touch=True, viewport={"width": 380, "height": 740})
    easel = Easel(page, SCENE_SIZE).enter(link)
    page.get_by_role("button", name="Assist").tap()
    page.touchscreen.tap(*easel.on_screen((140, 300))[0])
    page.get_by_role("button", name="Leave out").tap()
    page.touchscreen.tap(*easel.on_screen((280, 300))[0])
    page.get_by_role("button", name="Keep", exact=True).tap()
    easel.submit()
    easel.finished()
    (region,) = studio.sent(campaign)[0]["regions"]
    shape = parse(region["geometry"])
    assert (shape.contains(shapely.Point(140, 300)), shape.contains(RING.centroid)) == (True, False)


def test_drawing_by_hand_goes_on_while_the_model_is_slow_or_missing(studio, new_page):
    campaign, link = open_scene(studio, new_page())
    page, held = new_page(), []
    page.route("**/outline/prepare", lambda route: held.append(route))
    easel = Easel(page, SCENE_SIZE).enter(link)
    easel.outline([(100, 100), (400, 100), (400, 400)])
    easel.saved()
    held[0].fulfill(status=503, json={"detail": "The model for outlines is not installed, so draw by hand."})
    expect(page.get_by_text("not installed, so draw by hand")).to_be_visible()
    easel.submit()
    easel.finished()
    assert [len(each["regions"]) for each in studio.sent(campaign)] == [1]


def test_proposals_are_kept_or_removed_and_do_not_come_back(studio, new_page):
    shared_dino().compile()
    owner, page = new_page(), new_page()
    campaign, link = open_scene(studio, owner, proposals=True)
    headers = {"X-CSRFToken": owner.locator("meta[name=csrf-token]").get_attribute("content")}
    root, file = (
        f"{studio.site.url}/api/v1/photos",
        {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": rearranged_jpeg()},
    )
    teacher = owner.request.post(root, multipart={"file": file}, headers=headers).json()["id"]
    regions = [
        {"tag": tag, "geometry": to_geojson(shape)} for tag, shape in (("cat", MOVED_SLAB), ("wall", MOVED_RING))
    ]
    assert owner.request.put(f"{root}/{teacher}/regions", data={"regions": regions}, headers=headers).ok
    wait_for(lambda: owner.request.get(f"{root}/{teacher}").json()["described"], pause=0.2)

    easel = Easel(page, SCENE_SIZE).enter(link)
    expect(page.locator(".layer", has_text="1 proposed")).to_have_count(2)
    easel.press("2", "Delete")
    easel.saved()
    page.reload()
    easel.ready()
    expect(page.locator(".layer", has_text="1 proposed")).to_have_count(1)
    easel.submit()
    easel.finished()
    made = studio.site.admin.get(f"/campaigns/{campaign}/statistics").json()["made"]
    assert made == {"drawn": 0, "assisted": 0, "accepted": 1}
