"""What admins have decided about words, for the whole site."""

from dataclasses import dataclass

from annor_web.library.models import WordRule


@dataclass(frozen=True)
class Rules:
    """`aliases` gives the word that another spelling stands for. A `hidden` word is never suggested."""

    aliases: dict[str, str]
    hidden: frozenset[str]


def rules() -> Rules:
    rows = list(WordRule.objects.values_list("word", "means"))
    return Rules({word: means for word, means in rows if means}, frozenset(word for word, means in rows if not means))
