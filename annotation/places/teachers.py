"""Choosing the labelled photos that teach one answer."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import chain, zip_longest

from annotation.labels import LabelSet
from annotation.places.roster import ANY, Roster, roster

# A word that is outlined on fewer photos than this learns from its keywords too.
ENOUGH = 4

Teachers = dict[int, LabelSet]


def outlined_words(labels: Sequence[LabelSet]) -> list[str]:
    """It costs nothing where there are no regions."""
    return sorted({word for each in labels if each.outlined for word in roster(each).outlined_words()})


class Candidates:
    """For each of `words`, and for `ANY`, the photos that could teach it, apart from those in `without`."""

    def __init__(self, labels: Sequence[LabelSet], words: Iterable[str], without: Collection[int] = ()) -> None:
        self._labels, self._without = labels, without
        self.outlined = {word: self._gather(Roster.outlined, word) for word in (*words, ANY)}
        self.scarce = [word for word, photos in self.outlined.items() if word != ANY and len(photos) < ENOUGH]
        # Someone said that these lack an outlined word, so they show what is mistaken for it.
        self._refusals = [self._gather(Roster.refused, word) for word, photos in self.outlined.items() if photos]

    def with_regions(self) -> list[int]:
        """Those that `nearest` chooses from, with the latest of each word first."""
        in_turn = chain.from_iterable(zip_longest(*self.outlined.values(), *self._refusals))
        return [photo for photo in dict.fromkeys(in_turn) if photo is not None]

    def nearest(self, distances: Mapping[int, float], each: int, overall: int) -> Teachers:
        """Those with regions that are most like the query: so many for `each` word, and so many `overall`."""
        chosen: Teachers = {}
        everyone = {photo: labels for photos in self.outlined.values() for photo, labels in photos.items()}
        for photos in (everyone, *self._refusals, *(self.outlined[word] for word in self.outlined.keys() - {ANY})):
            ordered = sorted(photos.keys() & distances.keys(), key=lambda photo: (distances[photo], photo))
            chosen |= {photo: photos[photo] for photo in ordered[: overall if photos is everyone else each]}
        return chosen

    def with_keywords(self) -> Teachers:
        """Examples of the words that have too few regions, and other photos to set them against."""
        chosen: Teachers = {}
        for word in self.scarce:
            chosen |= self._gather(Roster.tagged, word)
        return chosen and chosen | self._gather(Roster.tagged, ANY)

    def _gather(self, listed: Callable[[Roster, str], list[int]], word: str) -> Teachers:
        found = {photo: each for each in self._labels for photo in listed(roster(each), word)}
        return {photo: each for photo, each in found.items() if photo not in self._without}
