"""Telling failures that a person can act on from faults in the code."""

import errno
import sqlite3

from indexing.errors import AnnorError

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
        error = error.__cause__ or error.__context__
    return False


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
    return None
