import zipfile

import pytest
from playwright.sync_api import expect

from tests.photos import write_folder
from tests.support import join


@pytest.fixture
def admin_page(site, new_page):
    page = new_page()
    join(page, site.admin.post("/invitations", json={"role": "admin"}).json()["url"], "importer")
    return page


def test_a_folder_goes_in_over_a_bad_connection_and_comes_out_again(site, admin_page, tmp_path):
    page, folder = admin_page, write_folder(tmp_path / "trip", {"cat": "", "coffee": ""})
    (folder / "keywords.csv").write_text("file,thing,place\ncat0.jpg,tabby,sofa\ncoffee0.jpg,cup,table")
    page.goto(f"{site.url}/exchange")
    page.route("**/files", lambda route: route.abort(), times=1)
    page.locator("#folder").set_input_files(folder)
    page.get_by_role("button", name="Try again").click()

    page.get_by_label("thing").check()
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".chips")).to_contain_text("tabby")
    assert site.admin.get("/datasets").json()["results"] == []
    page.get_by_role("button", name="Import 2 photos").click()
    expect(page.get_by_role("heading", name="Imported into trip")).to_be_visible()

    page.goto(f"{site.url}/export?dataset=trip")
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    archive = zipfile.ZipFile(download.value.path())
    assert download.value.suggested_filename == "trip-csv.zip"
    assert b"tabby" in archive.read("keywords.csv")
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("link", name="Download")).to_be_hidden()
