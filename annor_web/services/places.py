"""Refusing settings that would split an installation, or mix two, as when a shell lacks one of the variables."""

from contextlib import suppress

from django.conf import settings
from django.db import connection

from annor_web.home import home_identity
from annor_web.library.models import Photo
from annor_web.services import shared
from indexing.address import read_address
from indexing.errors import AnnorError, OutageError
from indexing.stores import open_store

_ADOPT = "run `annor doctor --adopt`"


def check_places(adopt: bool) -> None:
    """With `adopt`, the settings are taken to be right. Call it under the setup lock."""
    # Whoever has the SQLite file has the home too.
    home = "in its home" if connection.vendor == "sqlite" else f"in the home {home_identity(settings.HOME)}"
    if settings.PHOTOS_URL:
        bucket = settings.STORAGES["default"]["OPTIONS"]
        place = f"in the bucket {bucket['bucket_name']}/{bucket['location']}"
    else:
        place = home
    # While there are no photos, a mistyped setting can simply be put right. Two homes never can share them.
    free = (settings.PHOTOS_URL or connection.vendor == "sqlite") and not Photo.with_bin.exists()
    _agree("photos", "ANNOR_MEDIA_URL", place, adopt or bool(free))
    if not settings.INDEX_URL.startswith("sqlite:"):
        _claim_keyspace(adopt)
    elif connection.vendor != "sqlite":
        _agree("index", "ANNOR_INDEX_URL", home, adopt)


def _agree(what: str, setting: str, here: str, adopt: bool) -> None:
    if adopt:
        shared.remember(what, here)
    elif (place := shared.agreed(what, here)) != here:
        raise AnnorError(
            f"This installation has its {what} {'in another home' if place.startswith('in the home') else place}. "
            f"Set {setting} alike for every process or, after a move, {_ADOPT}."
        )


def _claim_keyspace(adopt: bool) -> None:
    """The index knows photos by id alone, so a second database would overwrite the first's, and a restore drop it."""
    here = f"in the keyspace {read_address(settings.INDEX_URL, 'The index URL', ['cassandra']).path}"
    if shared.recalled("index") == here and not adopt:
        return
    store, records = open_store(settings.INDEX_URL), connection.settings_dict
    mine = home_identity(settings.HOME) if connection.vendor == "sqlite" else f"{records['HOST']}/{records['NAME']}"
    with suppress(OutageError):  # The site starts without it, and the next start tries again.
        if adopt:
            store.put("owner", {0: mine.encode()})
        elif store.put_first("owner", {0: mine.encode()})[0] != mine.encode():
            raise AnnorError(
                f"The index {here} belongs to another database. Check ANNOR_DATABASE_URL, or name another keyspace "
                f"in ANNOR_INDEX_URL. If the records have moved here, {_ADOPT}."
            )
        shared.remember("index", here)
