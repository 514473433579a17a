import pytest
from playwright.sync_api import expect

from tests.photos import jpeg, write_folder
from tests.support import join


@pytest.fixture
def owner(site, new_page, request):
    """A new admin, who agrees to every question. `asked` has the questions."""
    page = new_page()
    join(page, site.admin.post("/invitations", json={"role": "admin"}).json()["url"], request.node.originalname[:50])
    page.asked = []
    page.on("dialog", lambda dialog: (page.asked.append(dialog.message), dialog.accept()))
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_member_deletes_undoes_restores_and_empties(page, site):
    page.set_input_files("#files", {"name": "one.jpg", "mimeType": "image/jpeg", "buffer": jpeg("cat")})
    page.locator(".upload").get_by_role("link", name="one.jpg").last.click()
    press(page, "Delete")
    press(page, "Undo")
    expect(page.get_by_role("heading", name="one.jpg")).to_be_visible()

    press(page, "Delete")
    expect(page.locator("#toast")).to_contain_text("in the bin")
    page.goto(f"{site.url}/bin")
    page.get_by_label("one.jpg").check()
    press(page, "Restore")
    expect(page.get_by_role("heading", name="The bin is empty")).to_be_visible()

    page.get_by_role("link", name="Datasets").click()
    page.get_by_role("link", name="uploads").click()
    expect(page.get_by_role("link", name="Open 1 photo")).to_be_visible()
    press(page, "Delete dataset")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    page.get_by_role("link", name="Bin").click()
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Empty the bin")
    expect(page.get_by_role("heading", name="The bin is empty")).to_be_visible()


def test_an_admin_merges_words_moves_photos_reindexes_and_changes_a_role(owner, site, tmp_path):
    site.home.run("import", write_folder(tmp_path / "pets", {"cat": "kitty", "coffee": "a/b" + "c" * 90}))
    owner.goto(f"{site.url}/words")
    owner.get_by_text("a/bc").first.click()
    owner.get_by_label("New name for a/b").fill("Kitty")
    owner.keyboard.press("Enter")
    expect(owner.locator("summary", has_text="kitty")).to_contain_text("2 photos")
    assert "Merge" in owner.asked[0]

    owner.get_by_role("link", name="Datasets").click()
    owner.get_by_label("Name of a new dataset").fill("best")
    press(owner, "Create")
    expect(owner.get_by_role("link", name="best")).to_be_visible()
    owner.get_by_role("link", name="pets").click()
    owner.get_by_label("Its tags teach").uncheck()
    press(owner, "Save")
    expect(owner.locator("[name=teaches][checked]")).to_have_count(0)
    owner.get_by_label("Dataset to move").select_option(label="best (private)")
    press(owner, "Move all")
    expect(owner.locator("#toast")).to_have_text("Moved 2 photos.")
    assert {each["name"]: each["teaches"] for each in site.admin.get("/datasets").json()["results"]}["pets"] is False

    owner.get_by_role("link", name="Jobs").click()
    owner.get_by_label("What to reindex").select_option(label="best (private)")
    press(owner, "Reindex")
    expect(owner.locator("li", has_text="Reindex “best”")).to_contain_text("done")

    promoted = site.user("promoted")
    owner.get_by_role("link", name="People").click()
    owner.get_by_label("Role of promoted").select_option("admin")
    press(owner, "Change role")
    expect(owner.locator("#toast")).to_contain_text("role is changed")
    assert promoted.get("/me").json()["role"] == "admin"

    owner.set_viewport_size({"width": 380, "height": 700})
    for path in ("datasets", "words", "people", "jobs", "quality", "bin"):
        owner.goto(f"{site.url}/{path}")
        assert owner.evaluate("document.documentElement.scrollWidth") <= 380, path


def test_an_admin_arranges_the_word_tree(owner, site):
    def send(text):
        owner.set_input_files("#hierarchy input", {"name": "words.csv", "mimeType": "text/csv", "buffer": text})
        press(owner, "Import")

    owner.goto(f"{site.url}/words/tree")
    send(b"parent,child\nyard,crane\ncrane,yard")
    expect(owner.locator("#hierarchy .error")).to_contain_text("cycle")
    send(b"parent,child\nyard,crane\nmarsh,egret")
    owner.get_by_role("link", name="crane", exact=True).drag_to(owner.locator("[data-word=egret]"))
    expect(owner.locator("[data-word=egret] + li")).to_contain_text("crane")
    owner.get_by_role("link", name="crane", exact=True).click()
    owner.get_by_label("lifting device").check()
    press(owner, "Save sense")
    press(owner, "Let Annor choose")
    expect(owner.locator("#place legend")).to_contain_text("going by")


def test_the_api_reference_works_and_a_breach_of_the_policy_would_be_noticed(page, site, problems):
    page.goto(f"{site.url}/api/v1/docs#/me/me_retrieve")
    press(page, "Try it out")
    press(page, "Execute")
    expect(page.locator(".live-responses-table")).to_contain_text('"member"')
    assert problems == []
    for markup in ("<p style='color: red'>", "<img src=/none onerror=alert(1)>"):
        with page.expect_console_message(lambda line: "Policy" in line.text):
            page.evaluate("markup => document.body.insertAdjacentHTML('beforeend', markup)", markup)
        assert problems
        problems.clear()
