"""Asking each service whether it answers. A probe says what it is, or raises an error that names it."""

import logging
import tempfile
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, cast

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection

from annor_web.failures import is_outage, plain_message
from annor_web.tagging.taggers import whole_store
from indexing.errors import AnnorError, OutageError, RefusedError

log = logging.getLogger(__name__)


def database() -> str:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return connection.display_name


def broker() -> str:
    if not settings.BROKER_URL:
        return "a folder in the home"
    from redis.exceptions import AuthenticationError, RedisError, ResponseError

    from annor_web.celery import app

    try:
        with app.connection_for_write() as link:
            # Without Kombu's retries, which hide the cause.
            link.transport.close_connection(link.transport.establish_connection())
    except (AuthenticationError, ResponseError) as error:
        raise RefusedError("The broker (Redis) refused the password, or the number of the database.") from error
    except RedisError as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise RefusedError("The broker (Redis) has a certificate that cannot be trusted.") from error
        raise OutageError("The broker (Redis) does not answer.") from error
    return "Redis"


def index() -> str:
    whole_store().get("probe", [0])
    return "SQLite" if settings.INDEX_URL.startswith("sqlite:") else "Cassandra"


def storage() -> str:
    if settings.PHOTOS_URL:
        cast(Any, default_storage).probe()
        return "S3"
    settings.MEDIA_ROOT.mkdir(exist_ok=True)
    with tempfile.TemporaryFile(dir=settings.MEDIA_ROOT):
        return str(settings.MEDIA_ROOT)


# Each with the setting that names it.
PROBES: dict[Callable[[], str], str] = {
    database: "ANNOR_DATABASE_URL",
    broker: "ANNOR_BROKER_URL",
    index: "ANNOR_INDEX_URL",
    storage: "ANNOR_MEDIA_URL",
}
_pool = ThreadPoolExecutor(len(PROBES) - 1)
_latest: dict[Callable[[], str], Future[str]] = {}


def failures() -> dict[Callable[[], str], Exception]:
    """The probes that fail. They run side by side, so this takes as long as the slowest."""
    for probe in PROBES:  # One that is under way is shared, so that callers cannot pile up behind a silent server.
        if probe is not database and (probe not in _latest or _latest[probe].done()):
            _latest[probe] = _pool.submit(probe)
    others = {probe: future.result for probe, future in _latest.items()}
    found = {}
    for probe, outcome in {database: database, **others}.items():
        try:
            outcome()
        except Exception as error:
            found[probe] = error
    return found


def explained(probe: Callable[[], str], error: Exception) -> str:
    advice = f" Check it, and {PROBES[probe]}." if is_outage(error) else ""
    return f"{plain_message(error) or repr(error)}{advice}"


def check_at_start() -> None:
    """A wrong setting stops the start. A server that is down may come back, and much works without it."""
    for probe, error in failures().items():
        if isinstance(error, RefusedError) or not is_outage(error):
            raise AnnorError(explained(probe, error)) from error
        log.error("%s Starting without it.", explained(probe, error))
