import os
import shutil
import tempfile

from annor_web.home import leave_servers

# Before Django or NumPy is loaded, so that no test can reach a real installation.
HOME = tempfile.mkdtemp(prefix="annor-tests-")
os.environ.update(ANNOR_HOME=HOME, DJANGO_SETTINGS_MODULE="annor_web.settings", OPENBLAS_NUM_THREADS="1")
leave_servers()
for name in ("ANNOR_URL", "ANNOR_PROXY"):
    os.environ.pop(name, None)
# Django's test runner makes a database of its own beside this one.
if "ANNOR_TEST_DATABASE_URL" in os.environ:
    os.environ["ANNOR_DATABASE_URL"] = os.environ.pop("ANNOR_TEST_DATABASE_URL")

import django  # noqa: E402
import hypothesis  # noqa: E402
import pytest  # noqa: E402

from indexing.networks.dino import shared_dino  # noqa: E402
from indexing.networks.siglip import shared_siglip  # noqa: E402
from tests.support import Home  # noqa: E402

pytest_plugins = ["tests.servers"]

django.setup()
leave_servers()  # The processes that tests start have homes of their own.
hypothesis.settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def network():
    """The real network, downloaded and tuned on first use."""
    shared_siglip().compile()
    return shared_siglip()


@pytest.fixture(scope="session")
def dino():
    shared_dino().compile()
    return shared_dino()


@pytest.fixture
def home(tmp_path, network):
    return Home(tmp_path / "home")


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("CI"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_unconfigure():
    shutil.rmtree(HOME, ignore_errors=True)
