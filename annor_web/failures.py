"""Telling failures that a person can act on from faults in the code."""

import errno
import sqlite3
import sys

from indexing.errors import AnnorError, OutageError

DISK_FULL = "The disk is full. Free some space and try again; nothing stored so far is lost."


class ForbiddenError(AnnorError):
    """The user may see the thing, but not do this to it."""


class UnconfirmedError(AnnorError):
    """It has a consequence that the user may not expect, and is done only if asked for again with `confirm`."""


def is_disk_full(error: BaseException | None) -> bool:
    while error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            return True
        if getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE):
            return True
        if getattr(error, "sqlstate", None) == "53100":
            return True
        error = error.__cause__ or error.__context__
    return False


def is_outage(error: BaseException) -> bool:
    """Whether a server is down or busy, so that the same work may succeed later."""
    cause, psycopg = error.__cause__, sys.modules.get("psycopg")
    if isinstance(error, OutageError) or getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
        return True
    # Class 54 is for a statement that is past one of PostgreSQL's limits.
    failed = psycopg and isinstance(cause, psycopg.OperationalError | psycopg.errors.IdleInTransactionSessionTimeout)
    return bool(failed) and not (getattr(cause, "sqlstate", None) or "").startswith("54")


def plain_message(error: BaseException) -> str | None:
    """What to tell the user, or None if this is a fault, which deserves a traceback."""
    if is_disk_full(error):
        return DISK_FULL
    if isinstance(error, AnnorError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    cause = error.__cause__
    if type(cause) in (sqlite3.OperationalError, sqlite3.DatabaseError):
        return f"The database cannot be used: {cause}."
    if is_outage(error) or (type(cause).__module__.startswith("psycopg") and _is_misconfigured(cause)):
        # The first line ends with the cause. Before it stands the address.
        reason = str(cause).partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL:").strip(" .")
        return f"The database (PostgreSQL) cannot be used: {reason}."
    return None


def _is_misconfigured(cause: BaseException | None) -> bool:
    """An option that the driver does not know, an account without rights, or a server that is only a replica."""
    return "connection option" in str(cause) or getattr(cause, "sqlstate", None) in ("42501", "25006")
