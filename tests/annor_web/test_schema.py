"""Schemathesis calls every operation of the OpenAPI schema, with input that fits it and input that does not.

EXAMPLES=200 in the environment makes a wider search.
"""

import os
from itertools import pairwise

import hypothesis
import pytest
import schemathesis
from django.core.wsgi import get_wsgi_application
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.specs.openapi.checks import response_schema_conformance

from annor_web.accounts.models import User
from annor_web.accounts.users import add_token
from annor_web.jobs.models import Job
from annor_web.labelling.models import Assignment
from annor_web.library.models import Dataset

SETTINGS = hypothesis.settings(
    max_examples=int(os.environ.get("EXAMPLES", 6)),
    phases=[hypothesis.Phase.generate],
    suppress_health_check=list(hypothesis.HealthCheck),
)
CHECKS = [schemathesis.checks.not_a_server_error, response_schema_conformance]


@pytest.fixture
def real(admin, member, shared, launch):
    """The id of a record of each kind, so that calls get past "not found"."""
    photo = shared({"cat": "pet", "coffee": "drink"})["cat0.jpg"]
    campaign = launch([admin], photos=2)
    admin.label(campaign)
    assignment = Assignment.objects.get(pk=admin.take(campaign)["id"])
    return {
        "photos": photo,
        "datasets": Dataset.objects.get(name="shared").pk,
        "campaigns": campaign,
        "links": admin.call("post", f"/campaigns/{campaign}/links").json()["id"],
        "workers": assignment.participant_id,
        "tasks": assignment.task_id,
        "assignments": assignment.pk,
        "imports": admin.call("post", "/imports", dataset="new").json()["id"],
        "exports": admin.call("post", "/exports", dataset="shared", format="csv").json()["id"],
        "jobs": Job.objects.last().pk,
        "users": member.user.pk,
    }


def test_no_call_fails_and_every_answer_fits_the_schema(admin, real):
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema?format=json", get_wsgi_application())
    operations = [each.ok() for each in schema.get_all_operations()]
    failures = {}

    def call(case, aimed):
        for kind, part in pairwise(case.path.split("/")):
            if aimed and kind in real and part.startswith("{"):
                case.path_parameters[part.strip("{}")] = real[kind]
        # An earlier call may have demoted the admin or deleted the token.
        User.objects.filter(pk=admin.user.pk).update(role="admin", is_active=True)
        try:
            case.call_and_validate(headers={"Authorization": f"Token {add_token(admin.user, 'x')[1]}"}, checks=CHECKS)
        except BaseExceptionGroup as error:
            failures.setdefault(case.operation.label, " ".join(map(str, error.exceptions)))

    for operation in sorted(operations, key=lambda each: each.method.lower() == "delete"):
        modes = list(GenerationMode) if operation.body or operation.query else [GenerationMode.POSITIVE]
        cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in modes)
        SETTINGS(hypothesis.given(cases, st.integers(0, 3).map(lambda n: n < 3))(call))()
    assert len(operations) > 100
    assert not failures, "\n".join(f"{label}: {error}" for label, error in failures.items())
