"""The words that an admin manages: those of the shared datasets and their own, with counts."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from annor_web.library import vocabulary
from annor_web.tagging.knowledge import current_labels
from annotation.lexicon.starter import starter_words


@dataclass(frozen=True)
class Word:
    word: str
    photos: int
    rejected: int
    aliases: list[str]
    hidden: bool


def words_of(user_id: int | None, part: str = "") -> list[Word]:
    """The most used first. A search by `part` finds aliases too, and starter words, which can be hidden."""
    present, answered = Counter[str](), Counter[str]()
    with current_labels(user_id, teaching=False) as label_sets:
        for each in label_sets:
            present.update(each.present)
            answered.update(each.answered)

    decided, aliases, part = vocabulary.rules(user_id), defaultdict(list), part.strip().lower()
    for alias, word in sorted(decided.aliases.items()):
        aliases[word].append(alias)
    starters = set(starter_words() if part else ()) - decided.aliases.keys()
    found = [
        Word(word, present[word], answered[word] - present[word], aliases[word], word in decided.hidden)
        for word in {*answered, *aliases, *decided.hidden, *starters}
        if any(part in spelling for spelling in (word, *aliases[word]))
    ]
    return sorted(found, key=lambda each: (each.word != part, -each.photos, each.word))
