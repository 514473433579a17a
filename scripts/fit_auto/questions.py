"""An episode's questions, as a judge's training rows: cues, signs, the log-odds to shift, the truth and a weight.

Keywords name only some of what a photo shows, by `reticence` in log-odds. Only a complete dataset tells that.
Elsewhere it is set aside, and a score is the chance of being shown.
"""

from collections.abc import Iterator

import numpy as np
from episodes import CODE_NAMES, Episode, Simulator

from annotation.methods.auto.embeddings import centred
from annotation.methods.auto.spread import Spread
from annotation.methods.auto.word_model import WordModel

Rows = Iterator[tuple[np.ndarray, ...]]
WORDS_AN_EPISODE = 12


def photo_rows(simulator: Simulator, episode: Episode, reticence: float) -> Rows:
    """Every word about each photo, as tagging asks."""
    words = tuple(sorted(episode.labels[0].answered))
    offsets = np.array([_offset(episode, word, reticence) for word in words])
    for photo, vector in _asked(simulator, episode):
        if reading := simulator.tagger.read(vector, episode.labels, words):
            truth = np.array([episode.senses.get(w, w) in simulator.corpus.keywords[photo] for w in words])
            base = reading.cues[:, 0] + offsets
            telling = (base > -3) | (reading.cues[:, 7] > 0.5)
            yield _sample(simulator, reading.cues, reading.signs, base, truth, telling)


def word_rows(simulator: Simulator, episode: Episode, reticence: float) -> Rows:
    """Each word about every photo, as search asks."""
    rng, tagger = simulator.rng, simulator.tagger
    photos, vectors = zip(*_asked(simulator, episode), strict=True)
    library = {*photos, *(photo for labels in episode.labels for photo in labels.answers)}
    library.update(rng.choice(simulator.photos, rng.choice([0, len(simulator.photos)])).tolist())
    spread = Spread.of(centred(np.array([simulator.corpus.vectors[photo] for photo in library])))
    sources = tagger.sources(episode.labels)
    # A large import has more to teach than a handful of answers.
    count = WORDS_AN_EPISODE + len(episode.labels[0].covered) // 50
    for word in rng.permutation(sorted(episode.labels[0].answered))[:count].tolist():
        model = WordModel(tagger.prior((word,)), word, sources, spread)
        cues, _ = model.cues(np.array(vectors))
        truth = np.array([episode.senses.get(word, word) in simulator.corpus.keywords[photo] for photo in photos])
        base = cues[:, 0] + _offset(episode, word, reticence)
        signs = model.signs.repeat(len(cues), axis=0)
        yield _sample(simulator, cues, signs, base, truth, (base > -3) | (cues[:, -1] > 1))


def _asked(simulator: Simulator, episode: Episode) -> Iterator[tuple[int, np.ndarray]]:
    """The episode's photos, and other shots of a few labelled ones."""
    copies = simulator.rng.permutation(list(episode.labels[0].answers))[: 1 + len(episode.queries) // 12].tolist()
    yield from ((photo, simulator.corpus.vectors[photo]) for photo in episode.queries)
    yield from ((photo, simulator.near_copy(photo)) for photo in copies)


def _offset(episode: Episode, word: str, reticence: float) -> float:
    return reticence * (word not in CODE_NAMES and word not in episode.labels[0].exhaustive)


def _sample(simulator: Simulator, cues, signs, base, truth, telling) -> tuple[np.ndarray, ...]:
    """Most answers are plainly no: a sample of those stands for all."""
    chance = np.where(truth | telling, 1, min(1, 15 / len(truth)))
    kept = simulator.rng.random(len(truth)) < chance
    return cues[kept], signs[kept], base[kept], truth[kept], 1 / chance[kept]
