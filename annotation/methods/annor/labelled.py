"""The labelled photos that may teach one answer."""

from collections.abc import Collection, Sequence

import numpy as np

from annotation.labels import LabelSet
from annotation.places.roster import roster


class Labelled:
    """Several label sets as one, less the photo that is asked about."""

    def __init__(self, sets: Sequence[LabelSet], asked: int | None) -> None:
        self.sets = sets
        self._asked = asked
        self.without = [] if asked is None else [asked]
        self.has_regions = any(labels.outlined for labels in sets)
        # Counts over the sets include these, so they are taken off again.
        self.own_words = [] if asked is None else self.words(asked)

    def among(self, photos: Collection[int]) -> set[int]:
        found = {photo for labels in self.sets for photo in photos if photo in labels.answers}
        return found - {self._asked}

    def all_if_at_most(self, count: int) -> list[int] | None:
        if sum(len(labels.answers) - (self._asked in labels.answers) for labels in self.sets) > count:
            return None
        return sorted(self.among([photo for labels in self.sets for photo in list(labels.answers)]))

    def answers(self, photo: int) -> dict[str, bool]:
        """What was said of a photo in so many words, in the order it was said."""
        return {word: said for labels in self.sets for word, said in labels.answers.get(photo, {}).items()}

    def words(self, photo: int) -> list[str]:
        return [word for word, present in self.answers(photo).items() if present]

    def regions(self, photos: Collection[int]) -> dict[int, dict[str, np.ndarray]]:
        """Of those photos that have any: a square mask for each outlined word."""
        return {
            photo: {word: layer.outlines | layer.boxes for word, layer in layers.items()}
            for labels in self.sets
            if labels.outlined
            for photo, layers in roster(labels).layers(photos).items()
        }

    def frequency(self, word: str) -> int:
        return sum(labels.present[word] for labels in self.sets) - (word in self.own_words)

    def table(self, photos: Sequence[int]) -> tuple[list[str], np.ndarray]:
        """The words that any of the photos has, and (photos, words): 1 for yes, 0 for no, NaN for unknown."""
        answers = [self.answers(photo) for photo in photos]
        words = sorted({word for said in answers for word in said if said[word]})
        columns = {word: column for column, word in enumerate(words)}
        table = np.full((len(photos), len(words)), np.nan)
        for labels in self.sets:
            covered = [photo in labels.covered for photo in photos]
            table[np.ix_(covered, [word in labels.exhaustive for word in words])] = 0
        for row, said in enumerate(answers):
            for word in said.keys() & columns.keys():
                table[row, columns[word]] = said[word]
        return words, table
