"""Making and changing datasets."""

from django.db import transaction

from annor_web.accounts.models import User
from annor_web.failures import ForbiddenError, UnconfirmedError
from annor_web.labelling import parking
from annor_web.library import access, changes, intake, removal, respelling
from annor_web.library.models import Dataset
from indexing.errors import AnnorError

MAX_NAME = 100


@transaction.atomic
def create(user: User, name: str, shared: bool = False, teaches: bool = True, note: str = "") -> Dataset:
    if shared:
        _require_admin(user)
    dataset = Dataset(owner=None if shared else user, teaches=teaches, note=note)
    _name(dataset, name)
    dataset.save()
    return dataset


@transaction.atomic
def change(
    user: User,
    dataset: Dataset,
    name: str | None = None,
    shared: bool | None = None,
    teaches: bool | None = None,
    note: str | None = None,
    confirm: bool = False,
) -> None:
    """A dataset that is made private goes back to whoever it was shared from, or else to the user."""
    dataset.refresh_from_db()
    access.require_manager(user, dataset)
    owner = dataset.owner
    if shared is not None and shared != (owner is None):
        _require_admin(user)
        require_consent(user, dataset, None, confirm)
        dataset.owner, dataset.shared_by = (None, owner) if shared else (dataset.shared_by or user, None)
    if name is not None or dataset.owner != owner:
        _name(dataset, dataset.name if name is None else name)
    dataset.teaches = dataset.teaches if teaches is None else teaches
    dataset.note = dataset.note if note is None else note
    dataset.save(update_fields=["name", "owner", "shared_by", "teaches", "note"])
    changes.next_revision(dataset.pk)
    if dataset.owner != owner:
        parking.follow(dataset=dataset)
    if owner and shared:
        respelling.request_respelling()
        # What its owner had deleted stays theirs.
        if (binned := removal.deleted_photos().filter(dataset=dataset)).exists():
            binned.update(dataset=intake.uploads_of(owner), covered=False)


def require_consent(user: User, source: Dataset, audience: User | None, confirm: bool) -> None:
    """Before a member's private photos become the `audience`'s, or with None everyone's, by someone else's hand."""
    if source.owner and source.owner not in (user, audience) and not confirm:
        raise UnconfirmedError(
            f"“{source.name}” is private to {source.owner.name}. This would show those photos, with their tags and "
            f"regions, to {audience.name if audience else 'every member'}."
        )


def clean_name(text: str) -> str:
    name = " ".join(text.split())
    if not (0 < len(name) <= MAX_NAME and all(map(_is_shown, name))):
        raise AnnorError(f"A dataset's name has from 1 to {MAX_NAME} characters, and no control characters.")
    return name


def name_after(folder: str) -> str:
    """As much of a folder's name as a dataset's may hold."""
    return "".join(filter(_is_shown, " ".join(folder.split())))[:MAX_NAME].strip()


def find_shared(name: str) -> Dataset | None:
    return Dataset.objects.filter(owner=None, name__iexact=clean_name(name)).first()


def _require_admin(user: User) -> None:
    if not user.is_admin:
        raise ForbiddenError("Only admins can share a dataset, or make it private again.")


def _is_shown(character: str) -> bool:
    return character.isprintable() or character in "\u200c\u200d"


def _name(dataset: Dataset, text: str) -> None:
    name = clean_name(text)
    if Dataset.objects.filter(owner=dataset.owner, name__iexact=name).exclude(pk=dataset.pk).exists():
        whose = f"{dataset.owner.name} has a" if dataset.owner else "There is a shared"
        raise AnnorError(f"{whose} dataset named “{name}” already. Choose another name, or move the photos into it.")
    dataset.name = name
