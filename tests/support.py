"""Real `annor` processes, for the tests and the benchmarks."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import requests

ANNOR = (sys.executable, "-m", "annor_web")
PASSWORD = "correct horse battery"


def wait_for(condition, seconds=60, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting after {seconds} s"
        time.sleep(pause)
    return result


class Home:
    """An installation in a folder of its own."""

    def __init__(self, folder, command=ANNOR, **environment):
        self.folder, self.command = Path(folder), list(command)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.environment = os.environ | {"ANNOR_HOME": str(folder)} | environment

    def start(self, *arguments, **options):
        command = [*self.command, *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, cwd=self.folder, text=True, **options)

    def run(self, *arguments):
        process = self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        stdout, stderr = process.communicate(timeout=3000)
        assert "Traceback" not in stderr, stderr
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def json(self, *arguments, code=0):
        result = self.run(*arguments, "--json")
        assert result.returncode == code, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]


class Site:
    """`annor serve` on a free port, for the length of a `with` block."""

    def __init__(self, home, *options):
        self.home, self.options, self.log = home, options, home.folder / "serve.log"

    def __enter__(self):
        with self.log.open("w") as log:
            self.process = self.home.start("serve", "--port", 0, *self.options, stdout=log, stderr=log)
        self.url = self.printed(r"Annor is at (\S+)/")
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(120)

    def printed(self, pattern):
        wait_for(lambda: re.search(pattern, self.log.read_text()) or self.process.poll() is not None)
        found = re.search(pattern, self.log.read_text())
        assert found, self.log.read_text()
        return found[1]

    def workers(self):
        return [child for child in psutil.Process(self.process.pid).children() if child.status() != "zombie"]

    def user(self, name, role="member"):
        return Api(self.url, self.home.json("user", "add", name, "--role", role)[0]["token"])


class Worker:
    """`annor worker`, for the length of a `with` block."""

    def __init__(self, home, *options):
        self.home, self.options, self.log = home, options, home.folder / "worker.log"

    def __enter__(self):
        with self.log.open("a") as log:
            self.process = self.home.start("worker", *self.options, stdout=log, stderr=log)
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(120)


class Api(requests.Session):
    def __init__(self, url, token):
        super().__init__()
        self.root, self.trust_env = f"{url}/api/v1", False
        self.headers["Authorization"] = f"Token {token}"

    def request(self, method, path, **options):
        return super().request(method, self.root + path, timeout=60, **options)

    def upload(self, data, name="photo.jpg"):
        response = self.post("/photos", files={"file": (name, data)})
        assert response.ok, response.text
        return response.json()["id"]

    def settled(self, photo):
        return wait_for(lambda: (found := self.get(f"/photos/{photo}").json())["status"] != "waiting" and found)


def submit_form(url, **fields):
    """As a browser would, and gives the page that it leads to."""
    with requests.Session() as session:
        session.trust_env = False
        token = session.get(url, timeout=60).cookies["annor_csrf"]
        return session.post(url, fields | {"csrfmiddlewaretoken": token}, timeout=60)


def find_chromium():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def launch_chromium(playwright):
    return playwright.chromium.launch(executable_path=find_chromium(), args=["--disable-quic"])


def join(page, link, name):
    """Accept an invitation in the browser."""
    page.goto(link)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()
    page.wait_for_url(lambda url: "/join/" not in url)
