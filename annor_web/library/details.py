"""A photo's title, caption, identifier, rights and date."""

from dataclasses import fields, replace
from datetime import UTC

from annor_web.library.changes import announce
from annor_web.library.models import Photo
from annotation.formats.records import Details

FIELDS = [each.name for each in fields(Details)]


def details_of(photo: Photo) -> Details:
    stored = Details(**{name: getattr(photo, name) for name in FIELDS})
    return replace(stored, taken=stored.taken and stored.taken.replace(tzinfo=None))


def set_details(photo: Photo, details: Details) -> None:
    """Call it in a transaction."""
    if details != details_of(photo):
        values = vars(details) | {"taken": details.taken and details.taken.replace(tzinfo=UTC)}
        vars(photo).update(values)
        announce(photo, **values)
