"""The `paper` preset: tags picked by section 6 of the paper, as printed."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import Image

from annotation.lexicon.stems import stem
from annotation.methods.annor import equations
from annotation.methods.annor.cooccurrence import together
from annotation.methods.annor.labelled import Labelled
from annotation.methods.annor.matches import drawn_visterm, tile_matches, visterm_matches
from annotation.methods.annor.tagger import AnnorTagger
from annotation.methods.base import Evidence
from annotation.methods.verdicts import EVIDENCE_SHOWN, Verdict
from indexing.features.description import Description, Parts

# The weight of "none of these photos" against that of a photo that matches in full.
_DOUBT = 0.25

Part = tuple[str, int]  # A table, and the number of one of the query's visterms or tiles.


@dataclass(frozen=True)
class _Found:
    """`answers` are what the match passes on, with their positions; a refusal has none. A region adds no `covered`."""

    photo: int
    part: Part
    probability: float
    covered: float
    answers: list[tuple[str, int]]


class PaperTagger(AnnorTagger):
    """The equations' values rank tags, but are too small to be probabilities: an exact copy earns about 0.02.

    So a tag's score is the share of the matching photos that have it.
    """

    shortlist = exact_up_to = 100

    def _judge(self, photo: Image.Image | int, query: Description, labelled: Labelled) -> dict[str, Verdict]:
        found = list(self._search(query, labelled))
        weights: dict[int, float] = defaultdict(float)
        for match in found:
            weights[match.photo] += match.covered / (self.use_local + self.use_global)
        photos = list(weights)
        words, answers = labelled.table(photos)
        by_part = _inherit(found)
        ranks = equations.cooccurrence_ranks(together(labelled, words))
        # Squared, so that one close match outweighs many slight ones. An unknown answer is half a "no".
        squares = np.array(list(weights.values())) ** 2
        shares = squares @ (answers == 1) / (squares @ np.where(np.isnan(answers), 0.5, 1) + _DOUBT)

        def explain(word: str) -> tuple[list[Evidence], np.ndarray]:
            having = Counter({photo: weights[photo] for photo in photos if word in labelled.words(photo)})
            evidence = [Evidence(*best) for best in having.most_common(EVIDENCE_SHOWN)]
            return evidence, _cells(query.parts, by_part[stem(word)])

        merits = {
            word: equations.tag_probability([*by_part[stem(word)].values()]) * ranks[word]
            for word in words
            if stem(word) in by_part
        }
        return {
            word: Verdict(merits[word], share, partial(explain, word))
            for word, share in zip(words, shares.tolist(), strict=True)
            if merits.get(word, 0) > 0
        }

    def _search(self, query: Description, labelled: Labelled) -> Iterator[_Found]:
        kinds = [("keypoints", visterm_matches)] * self.use_local + [("tiles", tile_matches)] * self.use_global
        for table, matches in kinds:
            candidates = self.index.parts(self._candidates(query, [table], labelled))
            drawn = labelled.regions(candidates)
            for photo, parts in candidates.items():
                regions, words = drawn.get(photo, {}), labelled.words(photo)
                # An outlined word belongs to its region, which has no other, and not to the rest of its photo.
                rest = [
                    (w, yes and words.index(w) + 1) for w, yes in labelled.answers(photo).items() if w not in regions
                ]
                for match in matches(query.parts, parts, max(len(words), 1)):
                    yield _Found(photo, (table, match.part), match.probability, match.covered, rest)
                for word, mask in regions.items():
                    for match in matches(query.parts, drawn_visterm(parts, mask), 1):
                        yield _Found(photo, (table, match.part), match.probability, 0, [(word, 1)])


def _inherit(found: list[_Found]) -> dict[str, dict[Part, float]]:
    """Each stem's probability at each of the query's parts: equations 5, 6 and 8. A refusal adds a zero."""
    inherited: dict[str, dict[Part, list[float]]] = defaultdict(lambda: defaultdict(list))
    for match in found:
        for word, position in match.answers:
            value = match.probability * equations.importance(position) if position else 0
            inherited[stem(word)][match.part].append(value)
    return {
        root: {part: equations.tag_probability(values) for part, values in parts.items()}
        for root, parts in inherited.items()
    }


def _cells(query: Parts, probabilities: dict[Part, float]) -> np.ndarray:
    """Those of the parts that give a word at least half as much as the best one does."""
    maps, least = {"keypoints": query.visterms, "tiles": query.tile_map}, max(probabilities.values()) / 2
    cells = [maps[table] == number for (table, number), value in probabilities.items() if value >= least]
    return np.logical_or.reduce(cells)


annor_l = partial(PaperTagger, use_local=True, use_global=False)
annor_g = partial(PaperTagger, use_local=False, use_global=True)
annor_lg = partial(PaperTagger, use_local=True, use_global=True)
