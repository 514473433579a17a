from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema

from annor_web.accounts import invitations, users
from annor_web.accounts.models import Invitation, Token, User
from tests.support import PASSWORD


def invite(admin, **fields):
    return admin.post("/api/v1/invitations", fields, format="json").json()["url"]


def sign_in(name, password=PASSWORD, **extra):
    return Client().post("/login", {"username": name, "password": password}, **extra).status_code


def with_token(secret):
    return Client().get("/api/v1/me", headers={"Authorization": f"Token {secret}"})


def test_an_invitation_makes_one_account_with_its_role(admin):
    link = invite(admin, role="worker")
    assert link.rpartition("/")[2] not in str(Invitation.objects.values())
    assert Client().post(link, {"name": "Éva", "password": PASSWORD, "role": "admin"}).status_code == 302
    assert Client().post(link, {"name": "second", "password": PASSWORD}).status_code == 404
    assert User.objects.get(name="Éva").role == "worker"
    assert sign_in(" éVA") == 302


@pytest.mark.parametrize(
    ("name", "password", "cause"),
    [("ADMIN", PASSWORD, "taken"), ("<b>", PASSWORD, "letters"), ("new", "password", "too common")],
)
def test_a_refused_form_does_not_use_up_the_link(admin, name, password, cause):
    link = invite(admin)
    assert cause in Client().post(link, {"name": name, "password": password}).text
    assert (Client().get(link).status_code, User.objects.count()) == (200, 1)


def test_an_old_link_stops_working(admin):
    link = invite(admin)
    Invitation.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert Client().get(link).status_code == 404


def test_the_first_admin_link_is_offered_only_until_it_is_used():
    stale, fresh = invitations.first_admin_path(), invitations.first_admin_path()
    assert Client().get(stale).status_code == 404
    Client().post(fresh, {"name": "owner", "password": PASSWORD})
    assert User.objects.get().is_admin
    assert invitations.first_admin_path() is None


def test_the_first_admin_link_ends_when_an_admin_comes_another_way(admin):
    first = invitations.first_admin_path()
    Client().post(invite(admin, user="admin"), {"password": PASSWORD})
    assert Client().get(first).status_code == 404


def test_a_password_link_sets_an_existing_users_password(admin, member):
    Client().post(invite(admin, user="member"), {"password": PASSWORD})
    assert sign_in("member") == 302


def test_only_admins_manage_people(member):
    assert member.post("/api/v1/invitations", {"role": "admin"}).status_code == 403
    assert member.patch(f"/api/v1/users/{member.user.pk}", {"role": "admin"}).status_code == 403
    assert member.get("/people").status_code == 403


def test_tokens_are_stored_hashed_and_can_be_revoked_by_their_owner(member, other):
    made = member.post("/api/v1/tokens", {"name": "script"}).json()
    assert made["token"] not in str(list(Token.objects.values())) + member.get("/api/v1/tokens").text
    assert other.delete(f"/api/v1/tokens/{made['id']}").status_code == 404
    assert with_token(made["token"]).json()["name"] == "member"
    member.delete(f"/api/v1/tokens/{made['id']}")
    assert with_token(made["token"]).status_code == 401


def test_deactivating_ends_sessions_and_tokens(admin, member):
    admin.patch(f"/api/v1/users/{member.user.pk}", {"is_active": False}, format="json")
    assert (member.get("/api/v1/me").status_code, member.get("/").status_code) == (401, 302)


def test_the_last_admin_cannot_be_removed(admin):
    assert admin.patch(f"/api/v1/users/{admin.user.pk}", {"role": "member"}, format="json").status_code == 400
    assert User.objects.get().is_admin


def test_guessing_locks_one_name_at_one_address(admin, member, other):
    for person in (member, other):
        users.set_password(person.user, PASSWORD)
    assert [sign_in(name, "guess") for name in ("member", "Member", "MEMBER", "membeR", "mEmber")][-2:] == [200, 429]
    assert sign_in("member") == 429
    assert (sign_in("other"), sign_in("member", REMOTE_ADDR="127.0.0.2")) == (302, 302)
    browser = Client()
    browser.post(invite(admin, user="member"), {"password": PASSWORD})
    assert browser.get("/account").status_code == 200


def test_changing_a_password_needs_the_current_one(member):
    users.set_password(member.user, PASSWORD)
    statuses = [
        member.put("/api/v1/me/password", {"current": current, "new": "another long one"}).status_code
        for current in ("guess", PASSWORD)
    ]
    assert (statuses, sign_in("member", "another long one")) == ([400, 204], 302)


def test_a_session_needs_the_csrf_token_to_change_anything(member):
    browser = Client(enforce_csrf_checks=True)
    browser.cookies = member.cookies
    assert browser.get("/api/v1/me").status_code == 200
    assert browser.post("/api/v1/tokens", {"name": "x"}).status_code == 403


def test_the_openapi_schema_is_valid():
    schema = SchemaGenerator().get_schema(public=True)
    validate_schema(schema)
    assert not GENERATOR_STATS  # No warnings.
    assert "put" in schema["paths"]["/api/v1/photos/{id}/tags/{word}"]
