"""Completing a word as it is typed, so that one thing keeps one spelling."""

from collections import Counter

from annor_web.library.vocabulary import respelled, rules
from annor_web.tagging.knowledge import current_labels
from annotation.lexicon.starter import starter_words
from annotation.lexicon.words import fold

COMPLETIONS = 10


def complete_word(start: str, user_id: int) -> list[tuple[str, int]]:
    """Words with a part or an alias that begins with `start`, and how many photos have each; the most used first."""
    decided = rules(user_id)
    counts = Counter(dict.fromkeys(respelled(starter_words(), decided.aliases) if start else (), 0))
    with current_labels(user_id, teaching=False) as label_sets:
        for labels in label_sets:
            counts.update(labels.present)
    begun = _parts(start)
    words = {word for word in counts if begun in _parts(word)}
    words.update(word for alias, word in decided.aliases.items() if start and begun in _parts(alias))
    matches = [(word, counts[word]) for word in words - decided.hidden]
    return sorted(matches, key=lambda match: (-match[1], len(match[0]), match[0]))[:COMPLETIONS]


def _parts(text: str) -> str:
    """With a space before each, and no case or accents."""
    return " " + fold(text).replace("-", " ")
