"""What processes agree on through the database, since they may share no disk."""

from django.conf import settings
from django.db import connection

from annor_web.home import home_identity
from annor_web.services.models import SharedValue
from indexing.errors import AnnorError

_ON_A_SERVER = "on a server"


def agreed(name: str, proposal: str) -> str:
    """The first proposal stands."""
    return SharedValue.objects.get_or_create(name=name, defaults={"value": proposal})[0].value


def remember(name: str, value: str) -> None:
    if recalled(name) != value:
        SharedValue.objects.update_or_create(name=name, defaults={"value": value})


def recalled(name: str) -> str | None:
    return SharedValue.objects.filter(name=name).values_list("value", flat=True).first()


def check_places(adopt: bool) -> None:
    """Refuse to keep photos or the index in this home if the database's other users keep them elsewhere.

    Each would see only its own part of them. Moving them to a server needs no leave, and to this home needs `adopt`.
    """
    if connection.vendor == "sqlite":
        return
    for what, setting, on_a_server in (
        ("photos", "ANNOR_MEDIA_URL", bool(settings.PHOTOS_URL)),
        ("index", "ANNOR_INDEX_URL", not settings.INDEX_URL.startswith("sqlite:")),
    ):
        here = _ON_A_SERVER if on_a_server else home_identity(settings.HOME)
        if on_a_server or adopt:
            remember(what, here)
        elif (place := agreed(what, here)) != here:
            raise AnnorError(
                f"This database's installation has its {what} {place if place == _ON_A_SERVER else 'in another home'}. "
                f"Set {setting} alike for every process, or run `annor doctor --adopt` if this home is now the place."
            )
