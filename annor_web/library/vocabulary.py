"""What admins have decided about words."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from django.db.models import F, Q, QuerySet

from annor_web.library import changes
from annor_web.library.models import Dataset, Label, Photo, WordRule
from annotation.lexicon.words import clean_word


@dataclass(frozen=True)
class Rules:
    """`aliases` gives the word that another spelling stands for. A `hidden` word is never suggested."""

    aliases: dict[str, str]
    hidden: frozenset[str]


def rows_for(user_id: int | None) -> QuerySet[WordRule]:
    return WordRule.objects.filter(Q(owner=None) | Q(owner=user_id))


def rules(user_id: int | None = None) -> Rules:
    """The site's and, over them, the aliases that this user has made among their private words."""
    rows = list(rows_for(user_id).order_by(F("owner").asc(nulls_first=True)).values_list("word", "means"))
    return Rules({word: means for word, means in rows if means}, frozenset(word for word, means in rows if not means))


def aliases_on(photo: Photo, words: Collection[str]) -> dict[str, str]:
    """Those of the words that are stored on this photo under another spelling.

    A spelling that a member's private photos have already stays theirs.
    """
    if not words or not WordRule.objects.filter(word__in=words).exists():
        return {}
    owner = photo.dataset.owner_id
    aliases = {word: means for word, means in rules(owner).aliases.items() if word in words}
    if owner:
        own = Label.objects.filter(word__in=aliases, photo__dataset__owner=owner, withdrawn=None)
        for word in own.values_list("word", flat=True).distinct():
            del aliases[word]
    return aliases


def spelled(photo: Photo, text: str) -> str:
    word = clean_word(text)
    return aliases_on(photo, [word]).get(word, word)


def respelled(words: Iterable[str], aliases: Mapping[str, str]) -> list[str]:
    return list(dict.fromkeys(aliases.get(word, word) for word in words))


def respell_exhaustive(dataset_id: int, aliases: Mapping[str, str]) -> None:
    """Call it in a transaction."""
    row = Dataset.with_bin.filter(pk=dataset_id)
    words = row.values_list("exhaustive", flat=True).get()
    if aliases.keys() & words:
        row.update(exhaustive=sorted(respelled(words, aliases)))
        changes.next_revision(dataset_id)
