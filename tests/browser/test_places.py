from playwright.sync_api import expect

from tests.scenes import LEFT, RIGHT, WIDTH, regions_of, scene_file


def test_choosing_a_tag_shows_where_it_is(site, page, dino):
    root, asked = f"{site.url}/api/v1/photos", []
    headers = {"X-CSRFToken": page.locator("meta[name=csrf-token]").get_attribute("content")}
    files = (scene_file(("zork", bounds), ground=ground) for bounds, ground in ((LEFT, "gravel"), (RIGHT, "grass")))
    parts = ({"file": {"name": "photo.jpg", "mimeType": "image/jpeg", "buffer": data}} for data in files)
    taught, shown = (page.request.post(root, multipart=part, headers=headers).json()["id"] for part in parts)
    page.request.put(f"{root}/{taught}/regions", data={"regions": regions_of(("zork", LEFT))}, headers=headers)
    for word in ("zork", "summer"):
        page.request.put(f"{root}/{shown}/tags/{word}", data={"present": True}, headers=headers)

    page.on("request", lambda request: "/places?" in request.url and asked.append(request.url))
    page.goto(f"{site.url}/photos/{shown}")
    expect(page.locator(".tag .word", has_text="zork")).to_be_visible()
    assert not asked

    page.locator(".tag .word", has_text="zork").click()
    expect(page.locator("#caption")).to_have_text("Where “zork” seems to be.")
    assert abs(page.locator("#source .edge").evaluate("edge => edge.getBBox().x") - RIGHT[0]) < WIDTH / 10
    page.locator(".tag .word", has_text="summer").click()
    expect(page.locator("#caption")).to_contain_text("No outline: “summer”")
    expect(page.locator("#source .edge")).to_have_count(0)
