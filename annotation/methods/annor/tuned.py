"""The default preset: hashing proposes photos, summaries rank them, and a regression scores the words."""

from functools import partial

import numpy as np
from PIL import Image

from annotation.methods.annor.drawn import match_visterms
from annotation.methods.annor.labelled import Labelled
from annotation.methods.annor.regression import probability, regress
from annotation.methods.annor.sources import Sources
from annotation.methods.annor.summaries import Summaries, offsets_to
from annotation.methods.annor.tagger import AnnorTagger
from annotation.methods.base import Evidence
from annotation.methods.verdicts import EVIDENCE_SHOWN, Verdict
from indexing.arrays import largest
from indexing.features.description import Description

_NEIGHBOURS = 200
# A word's merit falls with this power of its frequency: of two likely words, the rarer says more.
_RARITY = 0.2
# A refusal is shown as evidence if its photo weighs this much.
_NOTABLE = 0.05
# Drawn regions are consulted on so many of the likeliest words.
_CONSULTED = 24


class TunedTagger(AnnorTagger):
    shortlist = 800
    exact_up_to = 2500

    def _judge(self, photo: Image.Image | int, query: Description, labelled: Labelled) -> dict[str, Verdict]:
        kinds = ["texture"] * self.use_local + ["colour"] * self.use_global
        candidates = self.index.summaries(kinds, self._candidates(query, kinds, labelled))
        if not candidates:
            return {}
        summaries = {kind: query.summaries[kind] for kind in kinds}
        neighbours, offsets = _nearest(summaries, candidates)
        photos = list(neighbours)
        words, answers = labelled.table(photos)
        weights, estimates = regress(offsets, answers)
        sources = Sources(self.index, query.parts, neighbours)
        seen = {}
        if labelled.has_regions and (visterms := self.index.visterms_of(photo, query.parts)):
            likeliest = {words[column]: column for column in largest(estimates, _CONSULTED)}
            seen = match_visterms(self.index, visterms, summaries, labelled, list(likeliest))
            for word, found in seen.items():
                estimates[likeliest[word]] += found.say * (found.estimate - estimates[likeliest[word]])

        def explain(word: str, having: np.ndarray) -> tuple[list[Evidence], np.ndarray]:
            rows = np.flatnonzero(having)[largest(weights[having], EVIDENCE_SHOWN)]
            evidence = [Evidence(photos[row], float(weights[row])) for row in rows if weights[row] > 0]
            evidence += [
                Evidence(photos[row], float(weights[row]), present=False)
                for row in largest(weights, EVIDENCE_SHOWN)
                if weights[row] > _NOTABLE and labelled.answers(photos[row]).get(word) is False
            ]
            return evidence, seen[word].cells if word in seen else sources.cells(having)

        merits = estimates / np.maximum([labelled.frequency(word) for word in words], 1) ** _RARITY
        rows = zip(words, merits.tolist(), probability(estimates).tolist(), answers.T == 1, strict=True)
        return {
            word: Verdict(merit, chance, partial(explain, word, having))
            for word, merit, chance, having in rows
            if (weights[having] > 0).any()
        }


def _nearest(query: Summaries, candidates: dict[int, Summaries]) -> tuple[dict[int, Summaries], np.ndarray]:
    """The nearest candidates, nearest first, and the offset to each."""
    offsets = offsets_to(query, candidates)
    nearest, photos = largest(-np.einsum("ij,ij->i", offsets, offsets), _NEIGHBOURS), list(candidates)
    return {photos[row]: candidates[photos[row]] for row in nearest}, offsets[nearest]


annor_l = partial(TunedTagger, use_local=True, use_global=False)
annor_g = partial(TunedTagger, use_local=False, use_global=True)
annor_lg = partial(TunedTagger, use_local=True, use_global=True)
