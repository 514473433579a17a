"""Admins' choices of words' senses and places in the tree, as they are stored."""

from collections.abc import Mapping
from functools import lru_cache

from django.db import transaction
from django.db.models import Count, F, Max, Q, QuerySet

from annor_web.library.models import WordChoice
from annotation.lexicon.choices import Choices
from annotation.lexicon.hierarchy import cycle_in
from annotation.lexicon.wordnet import reach
from indexing.batches import batches


def choices_for(user_id: int | None) -> Choices:
    """The site's and, over them, those that this user has made among their private words."""
    # Rows are replaced and never changed, so these numbers tell every state apart.
    state = _rows(user_id).aggregate(Count("pk"), Max("pk"), Max("made"), Max("owner"))
    return _read(state["owner__max"], tuple(state.values()))


@transaction.atomic
def store(owner: int | None, field: str, values: Mapping[str, str | None]) -> None:
    """Set the `sense` or the `parent` of words. None leaves it to Annor again."""
    for words in batches(values, 500):
        WordChoice.objects.filter(owner=owner, field=field, word__in=words).delete()
    chosen = ((word, value) for word, value in values.items() if value is not None)
    WordChoice.objects.bulk_create(
        WordChoice(word=word, field=field, value=value, owner_id=owner) for word, value in chosen
    )


def follow_rename(owner: int | None, old: str, new: str) -> None:
    """In a merge, what was chosen for the word that stays comes first."""
    for field in ("sense", "parent"):
        stored = dict(WordChoice.objects.filter(owner=owner, field=field).values_list("word", "value"))
        changed: dict[str, str | None] = {old: None, new: stored.get(new, stored.get(old))}
        if field == "parent":
            changed |= {word: new for word, parent in stored.items() if parent == old}
            # A word that is merged with one above it takes that one's place.
            if cycle_in({word: parent for word, parent in (stored | changed).items() if parent}):
                changed[new] = stored.get(old if _lies_under(stored, new, old) else new)
        store(owner, field, changed | {old: None})


def _lies_under(parents: Mapping[str, str], word: str, other: str) -> bool:
    return other in reach([word], lambda each: [parents[each]] if each in parents else [])


def _rows(user_id: int | None) -> QuerySet[WordChoice]:
    return WordChoice.objects.filter(Q(owner=None) | Q(owner=user_id))


@lru_cache(maxsize=16)
def _read(user_id: int | None, _state: tuple) -> Choices:
    rows = list(_rows(user_id).order_by(F("owner").asc(nulls_first=True), "pk").values_list("field", "word", "value"))
    return Choices(*({word: value for each, word, value in rows if each == field} for field in ("sense", "parent")))
