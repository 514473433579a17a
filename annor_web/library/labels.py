"""Recording what people say about a photo, and working out which answer stands."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annor_web.accounts.models import User
from annor_web.library import vocabulary
from annor_web.library.changes import announce
from annor_web.library.models import Label, Origin, Photo
from indexing.errors import AnnorError

MAX_WORDS = 1000


def in_force() -> QuerySet[Label]:
    """Weakest first, so that of the labels about one word on one photo, the last one stands."""
    return Label.objects.filter(withdrawn=None).order_by("origin", "id")


def standing(photo: Photo) -> dict[str, Label]:
    return {label.word: label for label in in_force().filter(photo=photo).select_related("author")}


@transaction.atomic
def correct(photo: Photo, text: str, present: bool, author: User) -> None:
    word, labels = vocabulary.spelled(photo, text), standing(photo)
    if (last := labels.get(word)) is None and len(labels) >= MAX_WORDS:
        raise AnnorError(f"A photo has at most {MAX_WORDS:,} tags.")
    if not (last and (last.origin, last.author, last.present) == (Origin.CORRECTION, author, present)):
        Label.objects.create(photo=photo, word=word, present=present, origin=Origin.CORRECTION, author=author)
        announce(photo)


@transaction.atomic
def undo(photo: Photo, text: str, author: User) -> None:
    """Withdraw the author's latest correction of a word, so that whatever stood before it stands again."""
    own = in_force().filter(photo=photo, word=vocabulary.spelled(photo, text), origin=Origin.CORRECTION, author=author)
    if label := own.last():
        label.withdrawn = timezone.now()
        label.save(update_fields=["withdrawn"])
        announce(photo)


def replace_crowd(photo: Photo, earlier: list[int], verdicts: Mapping[str, bool]) -> list[int]:
    """Withdraw the `earlier` labels of a consensus, and return the ids of its new ones. Call it in a transaction."""
    if earlier:
        in_force().filter(pk__in=earlier).update(withdrawn=timezone.now())
    aliases = vocabulary.aliases_on(photo, verdicts)
    # Where two spellings meet, a yes to either is a yes.
    verdicts = {aliases.get(word, word): verdicts[word] for word in sorted(verdicts, key=verdicts.__getitem__)}
    new = [Label(photo=photo, word=word, present=present, origin=Origin.CROWD) for word, present in verdicts.items()]
    announce(photo)
    return [label.pk for label in Label.objects.bulk_create(new)]
