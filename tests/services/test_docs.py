"""The manual is true: its examples run, its links lead somewhere, and it lists all that the product has.

Every `sh` and `python` block runs, unless its fence says `not-run`. A `json` or `text` block is the output of the block
before it. Each page runs in a folder of its own, against one site that has the dataset Archive.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from drf_spectacular.generators import SchemaGenerator

from annor_web.cli import annor
from tests.photos import encode, image, jpeg, write_folder
from tests.support import ANNOR, Home, Site

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]}
TEXTS = {name: path.read_text("utf-8") for name, path in PAGES.items()}
FENCE = re.compile(r"^```(.*?)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
RUNNERS = {"sh": ("sh", "-euc"), "python": (sys.executable, "-c")}
OUTPUTS = ("json", "text")


def blocks(page, *kinds):
    return [(kind, code) for kind, code in FENCE.findall(TEXTS[page]) if kind in kinds]


def prose(page):
    return FENCE.sub("", TEXTS[page])


def write_program(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """The files that the examples name. `run` leaves out the real one's installing."""
    folder = tmp_path_factory.mktemp("samples")
    write_folder(folder / "archive", {"cat": "cat;pets", "rocket": "rocket;sky"})
    shutil.make_archive(folder / "task", "zip", write_folder(tmp_path_factory.mktemp("task"), {"coffee": "cup"}))
    (folder / "corrected.csv").write_text("file,keywords\ncat0.jpg,cat;pets;whiskers\n")
    (folder / "holiday").mkdir()
    (folder / "holiday/1.heic").write_bytes(encode(image("coffee").resize((96, 64)), "HEIF"))
    for name, subject, shot in (("cat", "cat", 1), ("launch", "rocket", 1), ("launch2", "rocket", 2)):
        (folder / f"{name}.jpg").write_bytes(jpeg(subject, shot))
    write_program(folder / "run", 'exec annor "$@"')
    return folder


@pytest.fixture(scope="module")
def environment(tmp_path_factory, samples, network):
    """With the commands `annor`, and `api` as the reference defines it."""
    if not shutil.which("curl"):
        pytest.skip("Install curl to run the docs' examples.")
    programs, home = tmp_path_factory.mktemp("bin"), Home(tmp_path_factory.mktemp("home"))
    home.json("import", samples / "archive", "--dataset", "Archive")
    token = home.json("user", "add", "owner", "--role", "admin")[0]["token"]
    write_program(programs / "annor", f'exec {shlex.join(ANNOR)} "$@"')
    (definition,) = (code for _, code in blocks("reference.md", "sh") if code.startswith("api()"))
    write_program(programs / "api", f'{definition}api "$@"')
    with Site(home, "--workers", 1) as site:
        path = f"{programs}{os.pathsep}{os.environ['PATH']}"
        yield home.environment | {"PATH": path, "SITE": site.url, "TOKEN": token, "no_proxy": "127.0.0.1"}


def fits(shown, real):
    """The docs may leave keys and items out, and give other values of the same types."""
    if isinstance(shown, dict):
        return isinstance(real, dict) and all(key in real and fits(shown[key], real[key]) for key in shown)
    if isinstance(shown, list):
        return isinstance(real, list) and all(any(fits(item, each) for each in real) for item in shown)
    return type(shown) is type(real)


def without_numbers(text):
    return re.sub(r"\d+(\.\d+)?", "0", text).split()


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, *RUNNERS)])
def test_the_examples_run(page, environment, samples, tmp_path):
    folder, printed = shutil.copytree(samples, tmp_path / "work"), ""
    for kind, code in blocks(page, *RUNNERS, *OUTPUTS):
        if kind == "json":
            assert fits([*map(json.loads, code.splitlines())], [*map(json.loads, printed.splitlines())]), printed
        elif kind == "text":
            assert without_numbers(code) == without_numbers(printed), printed
        else:
            command = [*RUNNERS[kind], code]
            result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300)
            assert result.returncode == 0, code + result.stdout + result.stderr
            printed = result.stdout


def commands(command=annor, words=()):
    if not isinstance(command, click.Group):
        return {" ".join(words): command}
    return {
        name: each for word, sub in command.commands.items() for name, each in commands(sub, (*words, word)).items()
    }


def options_of(command):
    shown = [each for each in command.params if isinstance(each, click.Option) and not each.hidden]
    return {name for each in shown for name in each.opts + each.secondary_opts if name.startswith("--")}


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z-]+", text))


@pytest.mark.parametrize("page", PAGES)
def test_every_command_that_is_named_exists(page):
    """In the blocks that cannot run too, and in the text."""
    known = commands()
    code = [block.replace("\\\n", "") for _, block in blocks(page, "sh", "sh not-run")]
    for line in "\n".join(code + re.findall(r"`([^`]+)`", prose(page))).splitlines():
        if found := re.search(r"(?:^|\s)(?:annor|\./run) ([a-z][^#|;]*)", line):
            words = found[1].split()
            if words[0] != "test":
                command = known.get(words[0]) or known.get(" ".join(words[:2]))
                assert command, line
                assert options_in(found[1]) <= options_of(command), line
        for module in re.findall(r"python -m ((?:benchmarks|scripts)\.\w+)", line):
            path = ROOT / module.replace(".", "/")
            assert path.is_dir() or path.with_suffix(".py").is_file(), line


def test_no_block_escapes_by_its_fence():
    kinds = {kind for text in TEXTS.values() for kind, _ in FENCE.findall(text)}
    assert kinds <= {*RUNNERS, *OUTPUTS, "sh not-run", "csv", "nginx", "mermaid"}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https:)([^)]+)\)", prose(page)):
        file, _, anchor = link.partition("#")
        target = PAGES[page].parent / (file or page)
        assert target.is_file(), link
        assert not anchor or anchors(target.name).count(anchor) == 1, link


def test_the_reference_has_every_command_and_option():
    section = TEXTS["reference.md"].partition("\n## Commands\n")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `([a-z]+(?: [a-z]+)?)(.*?)` \|", section, re.MULTILINE)
    listed = {name: options_in(usage) for name, usage in rows}
    assert listed == {name: options_of(command) - {"--json", "--photos"} for name, command in commands().items()}


def test_the_reference_has_every_call():
    def route(path):
        return re.sub(r"{\w+}", "{}", path.removeprefix("/api/v1"))

    calls = re.findall(r"`([A-Z]+(?:, [A-Z]+)*) (/[^`?]+)", prose("reference.md"))
    listed = {(method.lower(), route(path)) for methods, path in calls for method in methods.split(", ")}
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    assert listed == {(method, route(path)) for path, methods in paths.items() for method in methods}


def test_the_configuration_has_every_variable():
    sources = [path for package in ("annor_web", "annotation", "indexing") for path in (ROOT / package).rglob("*.py")]
    sources += [ROOT / name for name in ("Dockerfile", "docker-compose.yml", "tests/conftest.py")]
    variable = re.compile(r"\bANNOR_[A-Z_]+")
    used = {name for path in sources for name in variable.findall(path.read_text("utf-8"))}
    assert set(variable.findall(TEXTS["configuration.md"])) == used
