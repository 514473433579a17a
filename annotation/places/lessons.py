"""What people's labels say about each piece of the teaching photos, and how firmly."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from annotation.places.roster import Layer, roster
from annotation.places.teachers import Teachers
from annotation.places.transfer import Answers
from indexing.features.pieces import Pieces

# The variance of each kind of evidence. A box takes in some background, a piece outlined as one word may be
# another too, and a keyword only allows a guess.
FIRM, BOXED, TAKEN, GUESSED, UNKNOWN = 0.1, 0.5, 1.0, 1.0, np.inf
# A region smaller than its piece still gives that piece its label, unless it has under this share of it.
_TINY = 0.2


class Lessons:
    """The pieces of all the teachers, end to end. Teachers with no pieces in the index are left out."""

    def __init__(self, teachers: Teachers, pieces: Mapping[int, Pieces]) -> None:
        self.photos = sorted(teachers.keys() & pieces.keys())
        self._teachers, self._pieces = teachers, [pieces[photo] for photo in self.photos]
        self._layers: dict[int, dict[str, Layer]] = {}
        for labels in set(teachers.values()):
            self._layers |= roster(labels).layers(photo for photo in self.photos if teachers[photo] is labels)
        sizes = [len(each.levels) for each in self._pieces]
        self._starts = np.cumsum([0, *sizes])
        # For each piece, the position of its photo.
        self.owners = np.repeat(np.arange(len(sizes)), sizes)

    @cached_property
    def vectors(self) -> np.ndarray:
        return np.vstack([each.vectors for each in self._pieces])

    @cached_property
    def keywords(self) -> list[list[str]]:
        """Each photo's words."""
        answers = (self._teachers[photo].answers.get(photo, {}) for photo in self.photos)
        return [[word for word in said if said[word]] for said in answers]

    @cached_property
    def drawn(self) -> dict[str, Answers]:
        """For each outlined word, every piece's share within its regions and the variance of that."""
        found: dict[str, Answers] = {}
        for position, (photo, pieces) in enumerate(zip(self.photos, self._pieces, strict=True)):
            rows, cut = slice(*self._starts[position : position + 2]), hash(pieces.cells.tobytes())
            for word, layer in self._layers.get(photo, {}).items():
                if word not in found:
                    found[word] = np.zeros(len(self.owners)), np.full(len(self.owners), UNKNOWN)
                if cut not in layer.answers:
                    layer.answers[cut] = _shares(pieces, layer)
                found[word][0][rows], found[word][1][rows] = layer.answers[cut]
        return found

    @cached_property
    def taken(self) -> np.ndarray:
        """Each piece's share within the regions of any word."""
        return sum((shares for shares, _ in self.drawn.values()), np.zeros(len(self.owners))).clip(0, 1)

    def about(self, word: str, guesses: np.ndarray | None = None) -> Answers:
        """Each piece's share that shows the word, and its variance. `guesses` are for where it is a keyword only."""
        said = np.array([self._teachers[photo].says(photo, word) for photo in self.photos], float)[self.owners]
        outlined = np.array([word in self._layers.get(photo, ()) for photo in self.photos])[self.owners]
        shares, noise = self.drawn.get(word, (np.zeros(len(said)), np.full(len(said), UNKNOWN)))
        noise = np.where(said == 0, FIRM, noise)
        keyword = (said == 1) & ~outlined
        noise[np.isinf(noise) & (self.taken > 0.5) & ~keyword] = TAKEN
        if guesses is None:
            return shares, noise
        return np.where(keyword, guesses, shares), np.where(keyword, GUESSED, noise)

    def background(self) -> Answers:
        """Like `about`, for showing nothing that is outlined. Only a fully outlined photo can say that."""
        layers = [self._layers.get(photo, {}) for photo in self.photos]
        whole = [
            bool(drawn) and all(word in drawn and drawn[word].whole for word in said)
            for said, drawn in zip(self.keywords, layers, strict=True)
        ]
        return 1 - self.taken, np.where(np.array(whole)[self.owners] | (self.taken > 0.5), FIRM, UNKNOWN)


def _shares(pieces: Pieces, layer: Layer) -> Answers:
    outlined = pieces.share_within(layer.outlines)
    boxed = pieces.share_within(layer.boxes & ~layer.outlines) if layer.boxes.any() else 0
    shares = outlined + boxed
    noise = np.where(boxed > outlined, BOXED, FIRM)
    if layer.whole:
        return shares / max(shares.max(), _TINY), noise
    # The rest of a piece may be more of the word, so one that the region only touches says nothing.
    inside = (shares > 0) & (shares >= min(0.5, shares.max()))
    return inside.astype(float), np.where(inside, noise, UNKNOWN)
