"""The editor in Chromium: the script that it loads, and its frame rate among 200 shapes and 6,000 vertices.

python -m benchmarks.crowd_editor
"""

import tempfile
from math import cos, sin, tau

from playwright.sync_api import sync_playwright

from tests.browser.studio import Easel, Studio
from tests.photos import encode, image
from tests.shapes import polygon
from tests.support import Home, Site, launch_chromium

SIZE, MOVES = (1920, 1280), 300
SCRIPTS = "performance.getEntriesByType('resource').filter((e) => e.name.endsWith('.js')).map((e) => e.decodedBodySize)"
# Counts only the frames in which the photo or the dragged shape really moved.
WATCH = """() => {
    const frames = (window.frames_ = []);
    let last;
    (function tick(time) {
        const now = selection.getAttribute("d") + live.getAttribute("transform");
        if (last && now !== last) frames.push(time);
        last = now;
        if (frames === window.frames_) requestAnimationFrame(tick);
    })();
}"""


def circle(x, y, radius, points):
    return [(x + radius * cos(tau * step / points), y + radius * sin(tau * step / points)) for step in range(points)]


def drag(what, easel, start, **button):
    ((x, y),) = easel.on_screen(start)
    easel.page.mouse.move(x, y)
    easel.page.mouse.down(**button)
    easel.page.evaluate(WATCH)
    easel.page.mouse.move(x + 300, y + 150, steps=MOVES)
    frames = easel.page.evaluate("window.frames_")
    easel.page.mouse.up(**button)
    print(f"{what:52}{1000 * (len(frames) - 1) / (frames[-1] - frames[0]):5.1f} frames/s, over {len(frames)} frames")


def main():
    many = [circle(70 + 93 * (n % 20), 80 + 122 * (n // 20), 60, 30) for n in range(200)]
    scenes = {"200 shapes of 30 vertices": many, "one shape of 6,000 vertices": [circle(700, 640, 500, 6000)]}
    with tempfile.TemporaryDirectory() as home, Site(Home(home), "--workers", 1) as site, sync_playwright() as driver:
        site.admin, browser = site.user("admin", "admin"), launch_chromium(driver)
        studio = Studio(site)
        for name, rings in scenes.items():
            campaign = studio.campaign(browser.new_page(), [encode(image("cat").resize(SIZE))])
            easel = Easel(browser.new_page(viewport={"width": 1920, "height": 1080}), SIZE).enter(studio.link(campaign))
            sizes = easel.page.evaluate(SCRIPTS)
            draft = {"regions": [{"tag": "cat", "geometry": polygon(ring)} for ring in rings], "absent": []}
            easel.page.evaluate(
                """async ([campaign, draft]) => {
                    const {call} = await import("/static/js/api.js");
                    const {id} = await call("POST", `/campaigns/${campaign}/next`);
                    await call("PUT", `/assignments/${id}/draft`, {draft, version: 0});
                }""",
                [campaign, draft],
            )
            easel.page.reload()
            easel.ready()
            easel.press("1")
            easel.page.get_by_role("button", name="Select cat 1", exact=True).click()
            drag(f"Dragging a vertex, {name}", easel, rings[0][0])
            drag(f"Panning, {name}", easel, (900, 600), button="middle")
        print(f"Script on the editor page: {sum(sizes) / 1000:.1f} KB in {len(sizes)} modules, uncompressed")


if __name__ == "__main__":
    main()
