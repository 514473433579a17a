"""The frontend's checkers, which come from npm. The product itself needs no Node.js."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def npm(*arguments):
    return subprocess.run(["npm", *arguments], cwd=ROOT, capture_output=True, text=True, check=False)


@cache
def node_modules():
    """Installs the locked packages on first use."""
    if not (shutil.which("node") and shutil.which("npm")) or _major_version() < 20:
        pytest.skip("Install Node.js 20 or newer, with npm (nodejs.org; Debian 13: apt install npm).")
    installed = ROOT / "node_modules/.package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < (ROOT / "package-lock.json").stat().st_mtime:
        result = npm("ci", "--ignore-scripts", "--no-audit", "--no-fund")
        assert result.returncode == 0, result.stderr
    return installed.parent


def _major_version():
    return int(subprocess.check_output(["node", "--print", "parseInt(process.versions.node)"]))
