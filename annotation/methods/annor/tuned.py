"""The default preset: hashing proposes photos, summaries rank them, and a regression scores the words."""

from functools import partial

import numpy as np

from annotation.methods.annor.labelled import Labelled
from annotation.methods.annor.regression import probability, regress
from annotation.methods.annor.sources import Sources
from annotation.methods.annor.tagger import EVIDENCE_SHOWN, AnnorTagger, Verdict
from annotation.methods.base import Evidence
from indexing.arrays import largest
from indexing.features.description import SPREADS, Description

_NEIGHBOURS = 200
# A word's merit falls with this power of its frequency: of two likely words, the rarer says more.
_RARITY = 0.2
# A word's parts are found by contrast among this many of the nearest photos.
_COMPARED = 16
# A refusal is shown as evidence if its photo weighs this much.
_NOTABLE = 0.05


class TunedTagger(AnnorTagger):
    shortlist = 800
    exact_up_to = 2500

    def _judge(self, query: Description, labelled: Labelled) -> dict[str, Verdict]:
        photos, offsets = self._neighbours(query, labelled)
        words, answers = labelled.table(photos)
        if not words:
            return {}
        weights, estimates = regress(offsets, answers)
        sources = Sources(self.index, query.parts, self.use_local, self.use_global)

        def explain(word: str, having: np.ndarray) -> tuple[list[Evidence], np.ndarray]:
            rows = np.flatnonzero(having)[largest(weights[having], EVIDENCE_SHOWN)].tolist()
            evidence = [Evidence(photos[row], float(weights[row])) for row in rows if weights[row] > 0]
            evidence += [
                Evidence(photos[row], float(weights[row]), present=False)
                for row in largest(weights, EVIDENCE_SHOWN)
                if weights[row] > _NOTABLE and labelled.answers(photos[row]).get(word) is False
            ]
            compared = sorted({*range(min(_COMPARED, len(photos))), *rows})
            yes, no = ([photos[row] for row in compared if having[row] == side] for side in (True, False))
            return evidence, sources.cells(yes, no)

        return {
            word: Verdict(
                estimate / max(labelled.frequency(word), 1) ** _RARITY, chance, partial(explain, word, having)
            )
            for word, estimate, chance, having in zip(
                words, estimates.tolist(), probability(estimates).tolist(), answers.T == 1, strict=True
            )
            if (weights[having] > 0).any()
        }

    def _neighbours(self, query: Description, labelled: Labelled) -> tuple[list[int], np.ndarray]:
        """The nearest labelled photos, nearest first, and the offset to each."""
        kinds = ["texture"] * self.use_local + ["colour"] * self.use_global
        found = self.index.summaries(kinds, self._candidates(query, kinds, labelled))
        if not found:
            return [], np.empty((0, 0))
        offsets = np.hstack(
            [
                (np.array([other[kind] for other in found.values()], np.float32) - query.summaries[kind])
                / (SPREADS[kind] * len(kinds) ** 0.5)
                for kind in kinds
            ]
        )
        nearest = largest(-np.einsum("ij,ij->i", offsets, offsets), _NEIGHBOURS)
        return np.array(list(found))[nearest].tolist(), offsets[nearest]


annor_l = partial(TunedTagger, use_local=True, use_global=False)
annor_g = partial(TunedTagger, use_local=False, use_global=True)
annor_lg = partial(TunedTagger, use_local=True, use_global=True)
