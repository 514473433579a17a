"""Annor on all four servers, with the commands and settings of docker-compose.yml, in processes that share no disk."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import requests
import yaml

from scripts.servers.server import free_port
from tests.photos import jpeg, write_folder
from tests.shapes import region
from tests.support import PASSWORD, Api, Home, Site, Worker, wait_for

ROOT = Path(__file__).parents[2]
COMPOSED = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


@pytest.fixture
def environment(postgresql, redis, cassandra, s3):
    """With the loopback servers in place of the containers."""
    postgresql.url("annor")
    given = {"POSTGRES_PASSWORD": postgresql.password, "REDIS_PASSWORD": redis.password, s3.setting: s3.url("annor")}
    given |= {"CASSANDRA_PASSWORD": cassandra.password, "ANNOR_LOG": "info"}
    hosts = {"postgresql": postgresql, "redis": redis, "cassandra": cassandra}

    def local(value):
        value = re.sub(r"@(\w+)/", lambda found: f"@127.0.0.1:{hosts[found[1]].port}/", value)
        return re.sub(r"\$\{(\w+).*?\}", lambda found: given.get(found[1], ""), value)

    return {name: local(value) for name, value in COMPOSED["web"]["environment"].items()}


def composed(service, replacements):
    """A service's options, and a function that runs its health check."""

    def local(parts):
        return [re.sub("|".join(replacements), lambda found: str(replacements[found[0]]), part) for part in parts]

    check = local(COMPOSED[service]["healthcheck"]["test"][1:])
    return local(COMPOSED[service]["command"][2:]), lambda: subprocess.run(check, capture_output=True).returncode == 0


def web(folder, environment):
    options, healthy = composed("web", {"0.0.0.0": "127.0.0.1", "8000": free_port(), "python": sys.executable})
    return Site(Home(folder, **environment), *options), healthy


def worker(folder, environment, *more):
    options, healthy = composed("worker", {"/tmp/heartbeat": folder / "heartbeat"})
    return Worker(Home(folder, **environment), *options, *more), healthy


def answers(api, photo):
    paths = [f"/photos/{photo}{end}" for end in ("", "?method=annor-lg", "/copies", "/regions", "/original")]
    found = [api.get(path) for path in (*paths, "/search?q=quorvex", "/search?q=a cup", f"/search?like={photo}")]
    assert all(each.ok and b'"results":[]' not in each.content for each in found)
    return [each.content for each in found]


def sign_in(site, link):
    """Sets the password through its link. Gives the browser's session."""
    browser, url = requests.Session(), site.url + link[link.index("/join/") :]
    browser.get(url)
    browser.post(url, {"password": PASSWORD, "csrfmiddlewaretoken": browser.cookies["annor_csrf"]})
    return browser


def test_an_install_moves_up_scales_out_and_outlasts_its_broker(home, environment, redis, tmp_path):
    home.json("import", write_folder(tmp_path / "set", {"cat": "quorvex", "coffee": "drink"}, shots=(2, 4)))
    token = home.json("user", "add", "member")[0]["token"]
    with Site(home, "--workers", 1) as site:
        member = Api(site.url, token)
        cat = member.upload(jpeg("cat"))
        member.put(f"/photos/{cat}/tags/tabby", json={"present": True}).raise_for_status()
        wait_for(lambda: member.get(f"/photos/{cat}").json()["described"], pause=0.1)
        member.put(f"/photos/{cat}/regions", json={"regions": [region("ear")]}).raise_for_status()
        before = answers(member, cat)
    home.json("backup", backup := tmp_path / "annor.backup")
    console = Home(tmp_path / "console", **environment)
    assert console.json("restore", backup) == [{"photos": 5, "users": 1, "queued": 0, "without_original": 0}]

    with ExitStack() as running:
        parts = [worker(tmp_path / "tags", environment, "--queue", "embed", "--queue", "other")]
        parts += [web(tmp_path / name, environment) for name in ("one", "two")]
        tagging, *sites = (running.enter_context(process) for process, _ in parts)
        assert all(wait_for(healthy, pause=0.5) for _, healthy in parts)
        one, two = (Api(site.url, token) for site in sites)
        assert answers(one, cat) == answers(two, cat) == before

        browser = sign_in(sites[0], console.json("user", "link", "member")[0]["url"])
        assert browser.get(f"{sites[1].url}/api/v1/me").json()["name"] == "member"

        rocket = one.upload(jpeg("rocket"))
        assert "rocket" in [each["tag"] for each in two.settled(rocket)["tags"]]
        one.put(f"/photos/{rocket}/tags/plimsk", json={"present": True})
        assert two.get("/search?q=plimsk").json()["results"][0]["id"] == rocket
        assert re.search(rf"job \d+ \(embed {rocket}\): Done", tagging.log.read_text())

        redis.kill()
        try:
            assert requests.get(f"{sites[0].url}/readyz").json()["broker"] == "failing"
            again = two.upload(jpeg("rocket", 2))
            assert "plimsk" in [each["tag"] for each in one.settled(again)["tags"]]
        finally:
            redis.start()
            redis.wait()

        assert not one.get(f"/photos/{rocket}").json()["described"]
        running.enter_context(worker(tmp_path / "tiles", environment, "--queue", "describe")[0])
        wait_for(lambda: one.get(f"/photos/{again}").json()["described"], pause=0.2)
        assert [hit["id"] for hit in two.get(f"/photos/{rocket}/copies").json()["results"]] == [again]
        assert all(each["ok"] for each in console.json("doctor"))
    logs = "".join(process.log.read_text() for process, _ in parts)
    assert ("Traceback" in logs, redis.password in logs) == (False, False), logs
    assert [path for name in ("console", "one", "two", "tags") for path in (tmp_path / name).glob("*.sqlite3")] == []


def test_the_concurrency_tests_pass_on_postgresql(postgresql):
    command = [sys.executable, "-m", "pytest", "-q", "-m", "both_databases", "tests/annor_web"]
    environment = os.environ | {"ANNOR_TEST_DATABASE_URL": postgresql.url("races")}
    del environment["DJANGO_SETTINGS_MODULE"]  # With it, the settings are read before that URL, and name SQLite.
    result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_the_compose_file_publishes_one_port_and_has_no_default_password():
    assert [name for name, service in COMPOSED.items() if "ports" in service] == ["web"]
    assert all("healthcheck" in service for service in COMPOSED.values())
    assert set(re.findall(r"\$\{\w*PASSWORD(..)", (ROOT / "docker-compose.yml").read_text())) == {":?"}
    assert "\nUSER annor\n" in (ROOT / "Dockerfile").read_text()
