"""What the DISA methods share: all but the search for similar photos."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence

import numpy as np
from PIL import Image

from annotation.labels import LabelSet, with_captions
from annotation.lexicon.words import word_key
from annotation.methods.auto.neighbourhood import closest
from annotation.methods.base import Evidence, Suggestion
from annotation.methods.disa.analysis import Analysis, Level
from annotation.methods.verdicts import CONFIDENT, EVIDENCE_SHOWN
from annotation.taxonomy import taxonomy_of
from indexing.arrays import largest

# The paper's numbers of similar photos, and of the keywords that go on to WordNet.
NEIGHBOURS, KEYWORDS = 70, 100
# What is inferred has this share of its merit, unless it was asked for: "tiger" says more than "animal".
UNASKED = 0.4


class DisaTagger(ABC):
    """Has `Tagger.suggest`."""

    level = Level.FULL
    # A word's merit falls with this power of its frequency: of two likely words, the rarer says more.
    rarity: float

    @abstractmethod
    def neighbours(self, photo: Image.Image | int, labels: Sequence[LabelSet]) -> dict[int, float]:
        """The nearest other photos and their weights, which sum to less than 1 the less alike they are."""

    def suggest(
        self,
        photo: Image.Image | int,
        labels: Sequence[LabelSet],
        *,
        top: int | None = None,
        vocabulary: Sequence[str] | None = None,
    ) -> list[Suggestion]:
        sets = with_captions(labels)
        if not any(each.present for each in sets):
            return []
        return self.analyse(self.neighbours(photo, sets), sets, top, vocabulary)

    def analyse(
        self, near: dict[int, float], sets: Sequence[LabelSet], top: int | None, vocabulary: Sequence[str] | None
    ) -> list[Suggestion]:
        """Where `sets` disagree about a photo, the first is right."""
        photos = list(near)
        said = [{w: yes for each in reversed(sets) for w, yes in each.answers.get(photo, {}).items()} for photo in near]
        # A photo that was only refused words speaks against those words alone.
        refusing = [row for row, answers in enumerate(said) if answers and not any(answers.values())]
        weights = np.array([*near.values()])
        weights /= 1 - weights[refusing].sum()
        frequencies, refusals = Counter[str](), Counter[str]()
        for answers, weight in zip(said, weights.tolist(), strict=True):
            frequencies.update({word: weight for word in answers if answers[word]})
        for row in refusing:
            refusals.update(dict.fromkeys(said[row], weights[row].item()))
        if not (keywords := dict(frequencies.most_common(KEYWORDS))):
            return []
        # A private set has the site's choices as well as its owner's.
        choices = max((each.choices() for each in sets), key=lambda each: len(each.senses) + len(each.parents))
        graph = Analysis(keywords, taxonomy_of(sets, choices), self.level)
        has = np.array([[answers.get(word, False) for word in keywords] for answers in said])
        walked = dict(zip(keywords, graph.probabilities.tolist(), strict=True))

        spellings = {word_key(word): word for word in (*graph.concepts(), *reversed(keywords))}
        counts = np.array([sum(each.present[word] for each in sets) for word in keywords])
        verdicts = {}
        for word in vocabulary or spellings.values():
            found = []
            if word in walked:
                column = graph.keywords.index(word)
                found.append((walked[word] / counts[column] ** self.rarity, walked[word], weights * has[:, column]))
            # A complete dataset shows how its owner uses a word, which says more than WordNet does.
            if not any(word in each.exhaustive for each in sets) and (implying := graph.implying(word)).any():
                votes = weights * (has * implying).max(1) * [answers.get(word, True) for answers in said]
                merit = votes.sum() / counts[implying > 0].sum() ** self.rarity
                found.append((merit * (1 if vocabulary and not found else UNASKED), float(votes.sum()), votes))
            if found:
                merit, score, votes = max(found, key=lambda verdict: verdict[0])
                if score:
                    verdicts[word] = merit / (1 + refusals[word]), score / (1 + refusals[word]), votes

        ranked = sorted(verdicts, key=lambda word: (-verdicts[word][0], word))
        chosen = ranked[:top] if top else [word for word in ranked if verdicts[word][1] >= CONFIDENT]
        suggestions = []
        for word in sorted(chosen, key=lambda word: (not vocabulary and word not in walked, -verdicts[word][1])):
            _, score, votes = verdicts[word]
            behind = (Evidence(photos[row], float(votes[row])) for row in largest(votes, EVIDENCE_SHOWN) if votes[row])
            suggestions.append(Suggestion(word, round(min(score, 1), 6), tuple(behind)))
        return suggestions


def weighted(
    likeness: dict[int, float], photo: Image.Image | int, sharpness: float, unrelated: float
) -> dict[int, float]:
    """A softmax over the nearest other photos, and one with no words at the likeness of an `unrelated` photo."""
    nearest = closest(likeness, NEIGHBOURS, None if isinstance(photo, Image.Image) else photo)
    weights = np.exp(sharpness * (np.array([likeness[each] for each in nearest]) - unrelated))
    return dict(zip(nearest, (weights / (1 + weights.sum())).tolist(), strict=True))
