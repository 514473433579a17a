"""Which photos an export holds."""

from dataclasses import dataclass
from urllib.parse import parse_qs

from django.db.models import QuerySet

from annor_web.accounts.models import User
from annor_web.failures import ForbiddenError
from annor_web.labelling.models import Campaign
from annor_web.library import access
from annor_web.library.models import Dataset, Photo
from annor_web.search.finding import photo_ids
from indexing.errors import AnnorError


@dataclass(frozen=True)
class Selection:
    """A dataset's id, a campaign's id or a search's query string; with none, the user's own and the shared photos.

    Where there is no user, as on the command line, only shared datasets are read.
    """

    dataset: int | None = None
    campaign: int | None = None
    search: str | None = None

    def title(self, user: User | None) -> str:
        """Raises if the user may not have it."""
        if self.dataset is not None:
            return _one(_datasets(user).filter(pk=self.dataset), "dataset")
        if self.campaign is not None:
            if user and not user.is_admin:
                raise ForbiddenError("Only admins can export a campaign.")
            return _one(Campaign.objects.filter(pk=self.campaign, dataset__in=_datasets(user)), "campaign")
        if self.search is not None:
            return " ".join(["Search", *(f"for {words[:80]}" for words in parse_qs(self.search).get("q", [])[:1])])
        return "Library"

    def photos(self, user: User | None) -> QuerySet[Photo]:
        """Those that it may hold."""
        return Photo.objects.filter(dataset__in=_datasets(user))

    def ids(self, user: User | None) -> list[int]:
        self.title(user)
        if self.search is not None:
            return photo_ids(user, self.search)
        if self.campaign is not None:
            chosen = self.photos(user).filter(tasks__campaign=self.campaign)
        elif self.dataset is not None:
            chosen = self.photos(user).filter(dataset=self.dataset)
        else:
            chosen = Photo.objects.filter(dataset__in=access.own_and_shared(user.pk if user else None))
        return list(chosen.order_by("pk").values_list("pk", flat=True))


def _datasets(user: User | None) -> QuerySet[Dataset]:
    return access.visible_datasets(user) if user else access.own_and_shared(None)


def _one(rows: QuerySet[Dataset] | QuerySet[Campaign], noun: str) -> str:
    if (name := rows.values_list("name", flat=True).first()) is None:
        raise AnnorError(f"There is no such {noun} to export.")
    return str(name)
