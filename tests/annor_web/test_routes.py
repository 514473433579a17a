"""Who may use each route. A route that `RULES` lacks fails here until someone decides."""

import re

import pytest
from rest_framework.test import APIClient

from tests.annor_web.routes import routes

ROLES = ("nobody", "worker", "member", "admin")
METHODS = ("get", "head", "options", "put", "patch", "delete", "post")
# The least role that gets past each route's door, to a record's own checks. `*` is any id or word.
RULES = {
    "nobody": """
        /login /join/* /work/join/* /healthz /readyz /api/v1/schema /api/v1/docs
    """,
    "worker": """
        / /account /logout /photos/* /photos/*/methods /photos/*/draw /work /work/*
        /api/v1/me /api/v1/me/password /api/v1/tokens /api/v1/tokens/*
        /api/v1/campaigns/*/next /api/v1/campaigns/*/me /api/v1/campaigns/*/consent
        /api/v1/assignments/* /api/v1/assignments/*/photo /api/v1/assignments/*/draft
        /api/v1/assignments/*/submit /api/v1/assignments/*/skip
        /api/v1/photos/*/outline /api/v1/photos/*/outline/prepare /api/v1/photos/*/close-up
    """,
    "member": """
        /search /review /datasets /datasets/* /bin /export
        /api/v1/photos /api/v1/photos/* /api/v1/photos/*/original /api/v1/photos/*/preview
        /api/v1/photos/*/thumbnail /api/v1/photos/*/retry /api/v1/photos/*/tags/* /api/v1/photos/*/regions
        /api/v1/photos/*/copies /api/v1/photos/*/places /api/v1/photos/*/relations /api/v1/photos/*/suggestions
        /api/v1/search /api/v1/search/copies /api/v1/search/related /api/v1/review
        /api/v1/labels /api/v1/labels/undo /api/v1/words /api/v1/status
        /api/v1/datasets /api/v1/datasets/* /api/v1/datasets/*/move /api/v1/datasets/*/photos
        /api/v1/bin /api/v1/bin/datasets /api/v1/bin/restore /api/v1/bin/restore-all /api/v1/bin/erase
        /api/v1/bin/photos/*/thumbnail /api/v1/exports /api/v1/exports/* /api/v1/exports/*/download
    """,
    "admin": """
        /people /words /words/tree /jobs /quality /exchange /exchange/imports/* /tasks/*/edit
        /campaigns /campaigns/new /campaigns/* /campaigns/*/settings /campaigns/*/review
        /api/v1/campaigns /api/v1/campaigns/* /api/v1/campaigns/*/payments /api/v1/campaigns/*/photos
        /api/v1/campaigns/*/recompute /api/v1/campaigns/*/rename /api/v1/campaigns/*/statistics
        /api/v1/campaigns/*/submissions /api/v1/campaigns/*/links /api/v1/campaigns/*/links/*
        /api/v1/campaigns/*/workers /api/v1/campaigns/*/workers/* /api/v1/campaigns/*/tasks
        /api/v1/tasks/* /api/v1/tasks/*/accept /api/v1/assignments/*/send-back
        /api/v1/jobs /api/v1/jobs/* /api/v1/jobs/*/cancel /api/v1/jobs/*/retry
        /api/v1/queues /api/v1/queues/*/cancel /api/v1/queues/*/retry /api/v1/status/retry
        /api/v1/vocabulary /api/v1/vocabulary/rename /api/v1/vocabulary/aliases /api/v1/vocabulary/aliases/*
        /api/v1/vocabulary/hidden/* /api/v1/vocabulary/tree /api/v1/vocabulary/senses/* /api/v1/vocabulary/parents/*
        /api/v1/reindex /api/v1/quality
        /api/v1/imports /api/v1/imports/* /api/v1/imports/*/files /api/v1/imports/*/preview
        /api/v1/imports/*/start /api/v1/imports/*/stop
        /api/v1/users /api/v1/users/* /api/v1/invitations /api/v1/invitations/*
    """,
}
LEAST = {route: role for role, listed in RULES.items() for route in listed.split()}


def test_every_route_has_a_rule():
    assert {re.sub(r"\(\?P<.*?\)|<.*?>", "*", route) for route in routes()} == LEAST.keys()


@pytest.mark.parametrize("role", ROLES)
def test_every_route_lets_in_just_those_that_its_rule_names(request, role):
    client, wrong = APIClient() if role == "nobody" else request.getfixturevalue(role), []
    for route in sorted(LEAST, key="/logout".__eq__):  # The very last call signs out.
        for method in METHODS:
            response = getattr(client, method)(route.replace("*", "999999"))
            refused = response.status_code in (401, 403) or response.get("Location", "").startswith("/login?")
            if response.status_code >= 500 or refused != (ROLES.index(role) < ROLES.index(LEAST[route])):
                wrong.append((method, route, response.status_code))
            policy = response["Content-Security-Policy"]
            assert re.match("default-src '(self|none)'", policy), route
            assert "unsafe" not in policy, route
    assert wrong == []
