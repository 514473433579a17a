"""Making and changing accounts."""

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction

from annor_web.accounts.models import Invitation, Role, Token, User
from annor_web.accounts.secrets import digest, new_secret
from indexing.errors import AnnorError


@transaction.atomic
def add_user(name: str, role: str) -> User:
    """The user has no password yet."""
    user = User(name=" ".join(name.split()), key=User.key_of(name), role=role)
    user.set_unusable_password()
    if User.objects.filter(key=user.key).exists():
        raise AnnorError(f"The name “{user.name}” is taken.")
    try:
        user.full_clean(exclude=["key"])
    except ValidationError as error:
        raise AnnorError(" ".join(error.messages)) from error
    user.save()
    return user


def set_password(user: User, password: str) -> None:
    validate_password(password, user)
    user.set_password(password)
    user.save(update_fields=["password"])


@transaction.atomic
def change_user(user: User, role: str | None = None, is_active: bool | None = None) -> None:
    user.refresh_from_db()  # Or this would undo another admin's change of the other field.
    was_admin = user.is_admin and user.is_active
    user.role = role or user.role
    user.is_active = user.is_active if is_active is None else is_active
    user.save(update_fields=["role", "is_active"])
    if was_admin and not User.objects.filter(role=Role.ADMIN, is_active=True).exists():
        raise AnnorError("The site needs at least one admin.")
    if not (user.is_admin and user.is_active):
        Invitation.objects.filter(inviter=user).delete()  # Or an old link would give the power back.


def add_token(user: User, name: str) -> tuple[Token, str]:
    """The secret is returned this once."""
    secret = new_secret()
    return Token.objects.create(user=user, name=name, digest=digest(secret)), secret
