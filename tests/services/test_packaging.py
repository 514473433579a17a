"""The installed product works outside the checkout. Its dependencies are borrowed from this environment."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import requests

from tests.photos import jpeg
from tests.support import Home, Site

ROOT = Path(__file__).parents[2]


def call(*command):
    subprocess.run([*map(str, command)], check=True, capture_output=True)


def wheel(folder):
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, ROOT)
    return next(folder.glob("annor-*.whl"))


def git_url(folder):
    if not shutil.which("git"):
        pytest.skip("Install git to test installing from a git URL.")
    git = ("git", "--git-dir", folder / ".git", "-c", "user.name=test", "-c", "user.email=test@example.org")
    call("git", "init", folder)
    call(*git, "--work-tree", ROOT, "add", "--all")
    call(*git, "commit", "--no-gpg-sign", "--message", "The working tree")
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_install_tags_a_photo_and_serves_the_site(source, tmp_path, network):
    venv = tmp_path / "venv"
    call(sys.executable, "-m", "venv", "--without-pip", venv)
    call(sys.executable, "-m", "pip", "--python", venv, "install", "--no-deps", source(tmp_path / "source"))
    # A folder named in a .pth file has its own .pth files ignored, so the checkout stays out of reach.
    (next(venv.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    home = Home(tmp_path / "home", command=[venv / "bin/annor"], PYTHONPATH="")
    (tmp_path / "cat.jpg").write_bytes(jpeg("cat"))
    assert "cat" in [each["tag"] for each in home.json("tag", tmp_path / "cat.jpg")[0]["tags"]]
    with Site(home, "--workers", 1) as site:
        assert "Sign in" in requests.get(site.url).text
        assert requests.get(f"{site.url}/static/js/library.js").ok
        member = site.user("member")
        assert member.settled(member.upload(jpeg("cat")))["tags"]
