"""Made-up libraries, in each state that a real one passes through, with photos to ask them about."""

from dataclasses import dataclass, field

import numpy as np
from corpora import Corpus

from annotation.labels import LabelSet
from annotation.methods.auto.embeddings import centred
from annotation.methods.auto.tagger import AutoTagger
from indexing.arrays import largest, unit

CODE_NAMES = (
    *("zorblax", "project falcon", "xq-17", "batch 7", "keep", "q3 launch", "wibble", "client a", "tango"),
    *("morning star", "vexlun", "site b", "ref 2291", "favourites", "kestrel-9", "plimth", "type ii", "oslo"),
)


@dataclass
class Episode:
    labels: list[LabelSet]
    queries: list[int]
    # The corpus's word that a word stands for here, if not itself. None is true of no photo.
    senses: dict[str, str | None] = field(default_factory=dict)


class Simulator:
    def __init__(self, corpus: Corpus, tagger: AutoTagger, rng: np.random.Generator, queries: int) -> None:
        self.corpus, self.tagger, self.rng, self.queries = corpus, tagger, rng, queries
        self.photos = np.array(list(corpus.keywords))
        self.words = corpus.words
        self.matrix = np.array([corpus.vectors[photo] for photo in corpus.keywords])

    def complete(self) -> Episode:
        """An import that lists every keyword, perhaps using some words in a sense of its own."""
        queries, labelled = self._split()
        odd = [word for word in self.words if self.rng.random() < self.rng.choice([0, 0, 0.15])]
        names = dict(zip(odd, self.rng.permutation(odd).tolist(), strict=True))
        keywords = {p: [names.get(w, w) for w in words] for p, words in self._keywords(labelled, 1).items()}
        senses = {name: word for word, name in names.items()}
        return Episode([LabelSet.from_keywords(keywords, complete=True)], queries, senses)

    def partial(self) -> Episode:
        """An import that lists some keywords."""
        queries, labelled = self._split()
        keywords = self._keywords(labelled, self.rng.choice([0.25, 0.5, 0.5, 1]))
        return Episode([LabelSet.from_keywords(keywords, complete=False)], queries)

    def corrections(self) -> Episode:
        """A member who answers some of each photo's best suggestions, adds words, and has no use for a few."""
        queries, labelled = self._split(most=300)
        labels, confirms = LabelSet(), self.rng.choice([0, 0.5, 1])
        unwanted = {word for word in self.words if self.rng.random() < 0.15}
        for photo in labelled:
            truth = self.corpus.keywords[photo] - unwanted
            logits = self.tagger.prior(self.words).logits(self.corpus.vectors[photo][None])[0]
            seen = [self.words[index] for index in largest(logits, 4)] + sorted(truth)
            chances = {word: confirms * 0.7 if word in truth else 0.7 for word in seen}
            labels.set(photo, {w: w in truth for w, chance in chances.items() if self.rng.random() < chance})
        return Episode([labels], queries, dict.fromkeys(unwanted))

    def code_names(self) -> Episode:
        """Words that mean nothing to the network, each taught by a few examples."""
        queries, rest = self._split(everything=True)
        taught: dict[int, dict[str, bool]] = {}
        codes, kind = {}, self.rng.integers(4)
        for code in self.rng.permutation(CODE_NAMES)[: self.rng.choice([1, 4, 18, 18])].tolist():
            word = self.rng.choice(sorted(set().union(*(self.corpus.keywords[photo] for photo in queries))))
            examples = [photo for photo in self.rng.permutation(rest) if word in self.corpus.keywords[photo]]
            for photo in examples[: self.rng.choice([1, 2, 3, 5, 5, 10, 30])]:
                codes[code] = word
                taught.setdefault(int(photo), {})[code] = True
            for photo in self.rng.choice(rest, 10 * (kind == 0)):
                codes[code] = word
                taught.setdefault(int(photo), {})[code] = word in self.corpus.keywords[photo]
        labels = LabelSet()
        for photo, answers in taught.items():
            labels.set(photo, answers)
        others = [photo for photo in rest[: self._size(len(rest))] if kind == 1 and photo not in taught]
        background = LabelSet.from_keywords(self._keywords(others, 1), complete=True)
        return Episode([labels, background], queries, codes)

    def teaching(self) -> Episode:
        """A member who searches for a word, or for photos like one, and ticks the first hits right or wrong."""
        queries, rest = self._split(everything=True)
        word = str(self.rng.choice(sorted(set().union(*(self.corpus.keywords[photo] for photo in queries)))))
        vectors = centred(np.array([self.corpus.vectors[photo] for photo in rest]))
        truth = np.array([word in self.corpus.keywords[photo] for photo in rest])
        name, direction = word, self.tagger.prior((word,)).directions[0]
        if truth.any() and self.rng.random() < 0.5:
            name, direction = str(self.rng.choice(CODE_NAMES)), self.rng.choice(vectors[truth])
        labels, ticked = LabelSet(), self.rng.choice([0.3, 1])
        for row in largest(vectors @ direction, self.rng.choice([5, 15, 40, 100])):
            if self.rng.random() < ticked:
                labels.set(rest[row], {name: bool(truth[row])})
        return Episode([labels], queries, {name: word})

    def near_copy(self, photo: int) -> np.ndarray:
        """The embedding of another shot of the same thing."""
        noise = unit(self.rng.normal(size=self.matrix.shape[1])) * self.rng.uniform(0, 0.3)
        return unit(self.corpus.vectors[photo] + noise).astype(np.float32)

    def _split(self, most: int | None = None, everything: bool = False) -> tuple[list[int], list[int]]:
        photos = self.photos
        if self.rng.random() < 0.15:  # A library in which all photos look alike.
            likeness = centred(self.matrix) @ centred(self.rng.choice(self.matrix))
            photos = photos[largest(likeness, max(len(photos) // 12, 60))]
        order = self.rng.permutation(photos).tolist()
        count = min(self.queries, len(order) // 3)
        rest = order[count:]
        return order[:count], rest if everything else rest[: self._size(min(most or len(rest), len(rest)))]

    def _size(self, most: int) -> int:
        return most if self.rng.random() < 0.3 else int(most ** self.rng.uniform(0.1, 1))

    def _keywords(self, photos: list[int], kept: float) -> dict[int, list[str]]:
        return {p: [w for w in sorted(self.corpus.keywords[p]) if self.rng.random() < kept] for p in photos}
