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
def problems():
    """Script errors and breaches of the security policy. Any that a test leaves here fail it."""
    return []


@pytest.fixture
def new_page(browser, problems):
    """Opens a browser of its own, or a tab of another. Tabs that its pages open are watched too."""

    def open_page(context=None, **options):
        if context is None:
            context = browser.new_context(**options)
            context.on("weberror", lambda each: problems.append(each.error))
            context.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        return context.new_page()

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
