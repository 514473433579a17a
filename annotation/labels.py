"""What people have said about the photos of one dataset: all that a tagger may learn from."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from annotation.lexicon.choices import NO_CHOICES, Choices

if TYPE_CHECKING:  # Plain tagging has no use for Shapely.
    from annotation.regions.answers import Outline


@dataclass(frozen=True)
class Drawing:
    """The regions of a photo of this size. Every instance of a word in `whole` is outlined."""

    width: int
    height: int
    outlines: Sequence["Outline"]
    whole: Collection[str] = ()


Drawings = Callable[[Collection[int]], Mapping[int, Drawing]]


class LabelSet:
    """Each labelled photo's answers: a word, and whether it is present.

    A word that a photo lacks is unknown, unless it is in `exhaustive` and the photo is `covered`. Those are a
    complete dataset's own words, and the photos that its label file lists.

    Taggers follow changes through `changed_since`, so that a new label costs the same in a set of any size.

    Shapes are large and an answer needs few of them, so they are asked of `drawings`, by photo, when needed.
    Few methods read `captions`, which gives the words of titles and captions as a set of their own, or `choices`.
    """

    def __init__(self, drawings: Drawings = lambda photos: {}) -> None:
        self.drawings = drawings
        self.captions: Callable[[], LabelSet | None] = lambda: None
        self.choices: Callable[[], Choices] = lambda: NO_CHOICES
        # The words that each photo has regions of, each with a number that is higher for a later region.
        self.outlined: dict[int, Mapping[str, int]] = {}
        self.answers: dict[int, dict[str, bool]] = {}
        self.covered: set[int] = set()
        self.exhaustive: frozenset[str] = frozenset()
        # How many photos have each word, and how many have any answer about it.
        self.present: Counter[str] = Counter()
        self.answered: Counter[str] = Counter()
        self._changes: list[int] = []

    @classmethod
    def from_keywords(cls, keywords: Mapping[int, Iterable[str]], complete: bool) -> "LabelSet":
        labels = cls()
        for photo, words in keywords.items():
            labels.set(photo, dict.fromkeys(words, True), covered=complete)
        labels.exhaustive = frozenset(labels.present if complete else ())
        return labels

    def set(
        self, photo: int, answers: Mapping[str, bool], covered: bool = False, outlined: Mapping[str, int] | None = None
    ) -> None:
        """Replace all that is known of a photo. With no answers and not covered, it is forgotten."""
        old = self.answers.pop(photo, {})
        _subtract(self.answered, old)
        _subtract(self.present, (word for word in old if old[word]))
        if answers or covered:
            self.answers[photo] = dict(answers)
            self.answered.update(answers.keys())
            self.present.update(word for word in answers if answers[word])
        (self.covered.add if covered else self.covered.discard)(photo)
        self.outlined.pop(photo, None)
        if outlined and (standing := {word: order for word, order in outlined.items() if answers.get(word)}):
            self.outlined[photo] = standing
        self._changes.append(photo)

    def known(self, photo: int) -> dict[str, bool]:
        """A photo's answers, and the noes that its silence implies."""
        return dict.fromkeys(self.exhaustive if photo in self.covered else (), False) | self.answers.get(photo, {})

    def says(self, photo: int, word: str) -> bool | None:
        """None if it is unknown."""
        silence = False if photo in self.covered and word in self.exhaustive else None
        return self.answers.get(photo, {}).get(word, silence)

    def absent(self, word: str) -> int:
        """About how many photos are known not to have a word."""
        answered = max(self.answered[word], len(self.covered) if word in self.exhaustive else 0)
        return answered - self.present[word]

    @property
    def version(self) -> int:
        return len(self._changes)

    def changed_since(self, version: int) -> list[int]:
        """The photos set since `version` was current, each once. All of them for version 0."""
        return list(dict.fromkeys(self._changes[version:]))


def with_captions(sets: Sequence[LabelSet]) -> list[LabelSet]:
    """The sets, then the words of their captions."""
    return [*sets, *(words for each in sets if (words := each.captions()))]


def _subtract(counts: Counter[str], words: Iterable[str]) -> None:
    for word in words:
        counts[word] -= 1
        if not counts[word]:
            del counts[word]
