"""One-time links: the only way to an account or a new password, since there is no open sign-up."""

from datetime import timedelta

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from annor_web.accounts.models import Invitation, Role, User
from annor_web.accounts.secrets import digest, new_secret
from annor_web.accounts.users import add_user, set_password
from indexing.errors import AnnorError

LIFETIME = timedelta(days=7)


def invite(role: str, inviter: User | None = None, user: User | None = None) -> tuple[Invitation, str]:
    """The invitation, and the path of its link, which is returned this once."""
    secret = new_secret()
    invitation = Invitation.objects.create(
        digest=digest(secret), role=role, inviter=inviter, user=user, expires=timezone.now() + LIFETIME
    )
    return invitation, reverse("join", args=[secret])


def first_admin_path() -> str | None:
    """A fresh link to make an admin, for as long as none can sign in. Earlier such links stop working."""
    _first_admin_links().delete()
    return None if admin_can_sign_in() else invite(Role.ADMIN)[1]


def admin_can_sign_in() -> bool:
    admins = User.objects.filter(role=Role.ADMIN, is_active=True)
    return admins.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires__gt=timezone.now()).exclude(user__is_active=False)


def find(secret: str) -> Invitation | None:
    return open_invitations().filter(digest=digest(secret)).first()


@transaction.atomic
def accept(invitation: Invitation, name: str, password: str) -> User:
    # Of two requests with the same link, only one deletes the row.
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise AnnorError("This link has been used already.")
    user = invitation.user or add_user(name, invitation.role)
    set_password(user, password)
    Invitation.objects.filter(user=user).delete()
    if user.is_admin:
        _first_admin_links().delete()  # One may lie in a log.
    return user


def _first_admin_links() -> QuerySet[Invitation]:
    return Invitation.objects.filter(inviter=None, user=None)
