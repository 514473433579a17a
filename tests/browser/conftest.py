import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.studio import Studio
from tests.support import Home, Site, find_chromium, join, launch_chromium

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        pytest.skip("Install Chromium (Debian: apt install chromium), or name the program in CHROMIUM.")
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory, network):
    with Site(Home(tmp_path_factory.mktemp("home")), "--workers", 1) as running:
        running.admin = running.user("api admin", "admin")
        yield running


@pytest.fixture
def new_page(browser):
    """Opens a browser of its own. A script error or a breach of the security policy fails the test."""
    problems = []

    def open_page(context=None, **options):
        page = (context or browser.new_context(**options)).new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not problems


@pytest.fixture
def page(site, new_page, request):
    """A new member, on their empty library."""
    opened = new_page()
    join(opened, site.admin.post("/invitations", json={}).json()["url"], request.node.originalname[:50])
    return opened


@pytest.fixture(scope="module")
def studio(site):
    return Studio(site)
