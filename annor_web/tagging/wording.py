"""Suggestions as the admins want them worded: never a hidden word, and an alias as its word."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PIL import Image

from annor_web.library.vocabulary import rules
from annor_web.tagging.taggers import tagger
from annotation.labels import LabelSet
from annotation.methods import DEFAULT_METHOD
from annotation.methods.auto.tagger import AutoTagger
from annotation.methods.base import Suggestion

Choices = Callable[[int | None], list[Suggestion]]


def suggest(
    photo: Image.Image | int,
    labels: Sequence[LabelSet],
    method: str = DEFAULT_METHOD,
    top: int | None = None,
    vocabulary: Sequence[str] | None = None,
) -> list[Suggestion]:
    """As `Tagger.suggest`. A `vocabulary` keeps its own spellings, as do a member's private words."""
    return choices(photo, labels, method, vocabulary)(top)


def choices(
    photo: Image.Image | int, labels: Sequence[LabelSet], method: str, vocabulary: Sequence[str] | None = None
) -> Choices:
    """The same for any `top`. With `auto`, the photo is scored only once."""
    decided, opened = rules(), tagger(method)
    ask: Choices = (
        opened.choices(photo, labels, vocabulary)
        if isinstance(opened, AutoTagger)
        else lambda top: opened.suggest(photo, labels, top=top, vocabulary=vocabulary)
    )

    def labelled(word: str) -> bool:
        return any(word in each.answered for each in labels)

    def worded(top: int | None) -> list[Suggestion]:
        asked = top
        while True:
            found, kept = ask(asked), dict[str, Suggestion]()
            for each in found:
                word = each.tag if vocabulary or labelled(each.tag) else decided.aliases.get(each.tag, each.tag)
                # A word with labels has a score of its own, which its alias among the starter words must not overrule.
                if word not in decided.hidden and (word == each.tag or not labelled(word)):
                    kept.setdefault(word, replace(each, tag=word))
            if top is None or asked is None or len(kept) >= top or len(found) < asked:
                return list(kept.values())[:top]
            asked *= 2

    return worded
