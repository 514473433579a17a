"""Fixtures for real servers. Each starts when a test first asks for it, and serves the rest of the run."""

import pytest

from scripts.servers.cassandra import Cassandra
from scripts.servers.postgresql import Postgresql
from scripts.servers.redis import Redis
from scripts.servers.s3 import S3
from scripts.servers.server import NotInstalledError


def _running(server):
    try:
        with server:
            yield server.wait()
    except NotInstalledError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def cassandra():
    yield from _running(Cassandra(hasty=True))


@pytest.fixture(scope="session")
def postgresql():
    yield from _running(Postgresql(hasty=True))


@pytest.fixture(scope="session")
def redis():
    yield from _running(Redis())


@pytest.fixture(scope="session")
def s3():
    yield from _running(S3())
