"""Completing a word as it is typed, so that one thing keeps one spelling."""

from collections import Counter

from annor_web.tagging.knowledge import current_labels
from annotation.lexicon.starter import starter_words

COMPLETIONS = 10


def complete_word(start: str, user_id: int) -> list[tuple[str, int]]:
    """Words with a part that begins with `start`, and how many photos have each; the most used first."""
    counts = Counter(dict.fromkeys(starter_words() if start else (), 0))
    with current_labels(user_id) as label_sets:
        for labels in label_sets:
            counts.update(labels.present)
    matches = [(word, count) for word, count in counts.items() if f" {start.lower()}" in f" {word}"]
    return sorted(matches, key=lambda match: (-match[1], len(match[0]), match[0]))[:COMPLETIONS]
