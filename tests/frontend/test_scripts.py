import pytest

from tests.node import ROOT, node_modules, npm


@pytest.mark.parametrize("check", ["unit", "types", "lint"])
def test_the_scripts_pass(check):
    node_modules()
    result = npm("run", check)
    assert result.returncode == 0, result.stdout + result.stderr


def test_every_labelling_module_asks_for_its_types_to_be_checked():
    scripts = [
        path for folder in ("editor", "labelling") for path in (ROOT / "frontend/static/js" / folder).rglob("*.js")
    ]
    assert {path.read_text().partition("\n")[0] for path in scripts} == {"// @ts-check"}
