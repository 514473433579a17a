from playwright.sync_api import expect

from annotation.methods import METHODS
from tests.photos import write_folder


def test_every_method_side_by_side(site, page, tmp_path):
    words = {"cat": "<b>pet</b>", "coffee": "drink", "rocket": "launch"}
    site.home.json("import", write_folder(tmp_path / "compared", words, (2, 4, 6)))
    page.reload()
    page.locator("#grid").get_by_alt_text("cat2.jpg").click()
    page.get_by_role("link", name="Compare methods").click()
    expect(page.locator(".verdicts h2")).to_have_text(list(METHODS))
    for method in ("auto", "cmrm", "jec-lasso"):
        expect(page.locator(f"[data-method={method}] .confirmed .word")).to_have_text("✓ <b>pet</b>")
    expect(page.locator(".banner")).to_have_count(0)

    page.locator("[data-method=cmrm] .confirmed .word").click()
    expect(page.locator("[data-method=jec] [aria-current]")).to_contain_text("pet")
    expect(page.locator("#source .edge")).to_be_visible()
    expect(page.locator("[data-method=cmrm] .evidence img").first).to_be_visible()
