"""What a visitor gets when a request fails, what the log gets, and the headers of every answer."""

import errno
import logging
import sqlite3

import pytest
from django.db import OperationalError
from django.test import Client
from psycopg.errors import AdminShutdown

from annor_web.accounts import invitations
from annor_web.logs import Plain
from annor_web.middleware import POLICY
from tests.photos import jpeg


def database_error(cause, **fields):
    vars(cause).update(fields)
    error = OperationalError()
    error.__cause__ = cause
    return error


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (database_error(AdminShutdown("no route to db.internal")), 503, "does not answer"),
        (database_error(sqlite3.OperationalError("locked"), sqlite_errorcode=sqlite3.SQLITE_BUSY), 503, "database"),
        (OSError(errno.ENOSPC, "No space"), 507, "disk is full"),
        (KeyError("db.internal"), 500, "log has the cause"),
    ],
)
def test_a_failure_is_put_plainly_and_gives_nothing_away(admin, monkeypatch, caplog, error, status, words):
    def fail():
        raise error

    monkeypatch.setattr(invitations, "open_invitations", fail)
    admin.raise_request_exception = False
    page, call = admin.get("/join/hunter2"), admin.get("/api/v1/invitations")
    assert (page.status_code, call.status_code, words in call.json()["detail"]) == (status, status, True)
    assert (words in page.text, "<h1>" in page.text, "internal" in page.text + call.text) == (True, True, False)
    assert (page["Content-Security-Policy"], page.has_header("Refresh")) == (POLICY, status == 503)
    logged = "".join(Plain().formatMessage(each) for each in caplog.records if each.levelno >= logging.ERROR)
    assert ("/join/" in logged, "hunter2" in logged) == (True, False)


def test_every_kind_of_answer_has_the_security_headers(member):
    photo = member.send(jpeg("cat") + b"<script>alert(1)</script>", "page.html").json()["id"]
    paths = ["/", "/people", "/nothing", "/static/icon.svg", "/healthz", "/api/v1/docs", "/api/v1/nothing"]
    paths += [f"/api/v1/photos/{photo}/{kind}" for kind in ("thumbnail", "original")]
    answers = [*map(member.get, paths), Client().get("/"), Client().get("/", SERVER_NAME="elsewhere.example")]
    answers.append(Client(enforce_csrf_checks=True).post("/login"))
    assert {each.status_code for each in answers} == {200, 302, 400, 403, 404}
    names = ("Content-Security-Policy", "X-Content-Type-Options", "X-Frame-Options", "Referrer-Policy")
    assert {tuple(each[name] for name in names) for each in answers} == {(POLICY, "nosniff", "DENY", "same-origin")}
    assert (answers[len(paths) - 1]["Content-Type"], "unsafe" in POLICY) == ("image/jpeg", False)
    for each in answers:
        each.close()
