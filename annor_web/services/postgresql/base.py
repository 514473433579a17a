"""Django's PostgreSQL backend, made to keep the promises that the rest of the code has from SQLite.

Transactions take turns, so one that checks and then writes needs no locks of its own, and two cannot deadlock.
Reads, and single statements outside a transaction, wait for no turn.
"""

import json
import re
import threading
import weakref
from functools import partial
from typing import Any

from django.db.backends.postgresql import base, operations
from psycopg.types.json import Jsonb
from psycopg.types.string import StrDumperUnknown

# The turn is an advisory lock. One whose holder has hung, or lost its network, is taken away.
_BEGIN = """
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL lock_timeout = '30s';
SET LOCAL idle_in_transaction_session_timeout = '60s';
SELECT pg_advisory_xact_lock(hashtext('annor writer'))
"""
# PostgreSQL cannot store NUL, nor in JSON half of a surrogate pair.
_UNSTORABLE = re.compile(r"(\\\\)|\\u0000|[\ud800-\udfff]")
_STAND_IN = "\ufffd"


class _Text(StrDumperUnknown):
    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", _STAND_IN))


def _json(value: Any, encoder: type[json.JSONEncoder] | None) -> str:
    return _UNSTORABLE.sub(lambda found: found[1] or _STAND_IN, json.dumps(value, cls=encoder, ensure_ascii=False))


class DatabaseOperations(operations.DatabaseOperations):
    def adapt_json_value(self, value: Any, encoder: type[json.JSONEncoder] | None) -> Any:
        return Jsonb(value, dumps=partial(_json, encoder=encoder))


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations
    # SQLite enforces no lengths, so its records could not all be restored into columns that do.
    data_types = base.DatabaseWrapper.data_types | {"CharField": "varchar"}

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        connection.adapters.register_dumper(str, _Text)
        # A pool's threads come and go, and the server has few connections to give.
        weakref.finalize(threading.current_thread(), connection.close).atexit = False
        return connection

    def _cursor(self, name: str | None = None) -> Any:
        """Django replaces a broken connection between requests, and a worker has none."""
        if self.connection is not None and self.connection.closed and not self.in_atomic_block:
            self.connection = None
        return super()._cursor(name)  # type: ignore[misc]

    def _start_transaction_under_autocommit(self) -> None:
        """The hook by which Django begins a transaction on SQLite."""
        with self.cursor() as cursor, self.wrap_database_errors:
            try:
                cursor.cursor.execute(_BEGIN)
            except BaseException:
                self.connection.close()  # Django does not know of the transaction yet, and would not end it.
                raise
