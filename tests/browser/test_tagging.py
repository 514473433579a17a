import pytest
from playwright.sync_api import expect

from tests.photos import jpeg, write_folder
from tests.support import PASSWORD, join


def files(**contents):
    return [{"name": f"{name}.jpg", "mimeType": "image/jpeg", "buffer": data} for name, data in contents.items()]


def card(page, name):
    return page.locator(".upload", has_text=name)


def row(page, group, word):
    section = page.locator("#tags section", has=page.get_by_role("heading", name=group, exact=True))
    return section.locator(".tag", has=page.get_by_text(word, exact=True))


def test_from_the_first_link_to_tags_to_a_correction(site, new_page):
    page = new_page()
    join(page, site.printed(r"link: (\S+)"), "owner")
    expect(page.get_by_text("Drop photos here")).to_be_visible()
    page.set_input_files("#files", files(one=jpeg("cat"), two=jpeg("cat", 1), broken=jpeg("cat")[:4000]))
    expect(card(page, "one.jpg").get_by_text("cat", exact=True)).to_be_visible()
    expect(card(page, "broken.jpg")).to_contain_text("cut off")
    expect(page.locator("#uploads-summary")).to_have_text("2 of 3 tagged · 1 failed")

    page.locator("#grid").get_by_alt_text("one.jpg").click()
    row(page, "Suggested", "cat").locator(".word").click()
    page.keyboard.press("y")
    expect(row(page, "Tags", "cat")).to_contain_text("owner")
    doubted = page.locator(".tag[aria-current] .word").inner_text()
    page.keyboard.press("n")
    expect(row(page, "Rejected", doubted)).to_be_visible()
    page.keyboard.press("z")
    expect(row(page, "Rejected", doubted)).to_be_hidden()
    page.keyboard.type("a<b>Quorvex</b>\n")
    expect(row(page, "Tags", "<b>quorvex</b>")).to_be_visible()

    example = page.url
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowLeft" if page.locator("#newer").count() else "ArrowRight")
    expect(page.get_by_role("heading", name="two.jpg")).to_be_visible()
    learned = row(page, "Suggested", "<b>quorvex</b>")
    expect(learned).to_contain_text("%")
    learned.locator(".evidence a").click()
    expect(page).to_have_url(example)


def test_leaving_a_photo_returns_to_its_place_in_the_grid(page):
    page.set_input_files("#files", files(b10=jpeg("cat"), b9=jpeg("coffee")))
    expect(page.locator(".upload .name")).to_have_text(["b9.jpg", "b10.jpg"])
    expect(page.locator("#uploads-summary")).to_have_text("2 of 2 tagged")
    page.locator("#grid").get_by_alt_text("b9.jpg").click()
    page.get_by_role("link", name="Back to the library").click()
    expect(page.locator("#grid").get_by_title("b9.jpg")).to_be_focused()


@pytest.mark.parametrize("how", ["drop", "paste"])
def test_dropping_and_pasting(site, new_page, how):
    page = new_page()
    join(page, site.admin.post("/invitations", json={}).json()["url"], how)
    expect(page.locator("#empty")).to_be_visible()
    page.evaluate(
        """([how, bytes]) => {
            const data = new DataTransfer();
            data.items.add(new File([new Uint8Array(bytes)], "cup.jpg"));
            const event = how === "drop" ? new DragEvent(how, {dataTransfer: data})
                                         : new ClipboardEvent(how, {clipboardData: data});
            document.dispatchEvent(event);
        }""",
        [how, list(jpeg("coffee"))],
    )
    expect(card(page, "cup.jpg").get_by_text("coffee", exact=True)).to_be_visible()


def test_a_folder_is_uploaded_and_its_other_files_are_named(page, tmp_path):
    write_folder(tmp_path / "trip", {"cat": "", "rocket": ""})
    write_folder(tmp_path / "trip/@eaDir", {"coffee": ""})
    page.set_input_files("#folder", tmp_path / "trip")
    expect(page.locator("#uploads-summary")).to_contain_text("2 of 2 tagged · not photos: keywords.csv · to")
    expect(page.locator("#grid .tile")).to_have_count(2)


def test_an_upload_cut_off_by_the_network_can_be_sent_again(page):
    expect(page.locator("#empty")).to_be_visible()
    page.context.set_offline(True)
    page.set_input_files("#files", files(one=jpeg("cat")))
    expect(card(page, "one.jpg")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    card(page, "one.jpg").get_by_role("button", name="Try again").click()
    expect(page.locator("#uploads-summary")).to_have_text("1 of 1 tagged")


def test_pages_fit_a_small_phone(page, site):
    page.set_viewport_size({"width": 380, "height": 700})
    page.set_input_files("#files", files(**{"a" * 80: jpeg("cat")}))
    expect(page.locator(".chip").first).to_be_visible()
    for path in (page.locator("#grid a").get_attribute("href"), "/", "/account"):
        page.goto(site.url + path, wait_until="networkidle")
        assert page.evaluate("document.documentElement.scrollWidth") <= 380, path


def test_tokens_the_api_reference_and_signing_out(page, site):
    page.goto(f"{site.url}/account")
    page.get_by_label("Name of the new token").fill("script")
    page.get_by_role("button", name="Make a token").click()
    expect(page.locator("#tokens")).to_contain_text("script")
    assert len(page.locator("#secret input").input_value()) == 48
    page.get_by_role("link", name="API reference").click()
    page.get_by_role("link", name="photos", exact=True).click()
    expect(page.get_by_text("/api/v1/photos").first).to_be_visible()

    page.goto(f"{site.url}/account")
    name = page.locator(".me").inner_text()
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("heading", name="Library")).to_be_visible()


def test_an_annor_method_draws_where_a_tag_came_from_and_copies_are_listed(page, site, tmp_path):
    site.home.run("import", write_folder(tmp_path / "parts", {"motorcycle": "engine", "astronaut": "suit"}, (2, 4)))
    page.set_input_files("#files", files(bike=jpeg("motorcycle")))
    card(page, "bike.jpg").get_by_role("link", name="bike.jpg").last.click()
    expect(page.locator("#copies").get_by_alt_text("motorcycle2.jpg")).to_be_visible()
    page.get_by_label("Suggestions by").select_option("annor-lg")
    expect(page.locator("#source .edge")).to_be_visible()
    expect(page.locator(".tag[aria-current] .word")).to_have_text("engine")
    photo, outline = (page.locator(part).bounding_box() for part in (".stage img", "#source .edge"))
    assert 20 < outline["width"] <= photo["width"] + 4
    (imported,) = (each for each in site.admin.get("/datasets").json()["results"] if each["name"] == "parts")
    site.admin.delete(f"/datasets/{imported['id']}")
