"""What to offer beside a search: words to refine it by, and the suggestions most worth an answer."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from annotation.lexicon.starter import starter_words
from annotation.lexicon.words import word_key
from annotation.methods.auto.choice import CONFIDENT_STARTER, WORTH_ASKING
from annotation.methods.auto.embeddings import centred
from annotation.methods.auto.examples import evenly
from annotation.search.catalogue import Catalogue
from annotation.search.ranking import Hit, Reason
from annotation.search.searcher import Searcher
from annotation.search.shelf import Match
from annotation.search.syntax import quote
from indexing.arrays import sigmoid

LOOKED_AT = 256
# Of two photos with at least this cosine, an answer about one says nearly all about the other.
SAME_SCENE = 0.9


def common_words(searcher: Searcher, photos: Sequence[int]) -> Counter[str]:
    """How many of the photos have each tag. Those with no tag count for their likely starter words."""
    guesser, found = searcher.guesser, Counter[str]()
    untagged = []
    for photo in photos:
        tags = [word for each in guesser.labels for word, present in each.answers.get(photo, {}).items() if present]
        found.update(tags)
        untagged += [] if tags else [photo]
    vectors, embedded = guesser.tagger.embeddings.matrix(untagged)
    likely = sigmoid(guesser.tagger.prior(starter_words()).logits(vectors[embedded])) >= CONFIDENT_STARTER
    found.update(searcher.aliases.get(word := starter_words()[index], word) for index in likely.nonzero()[1])
    return found


def related_words(searcher: Searcher, text: str, hits: Sequence[Hit], count: int) -> list[str]:
    """Words that many of the hits have, but not all: those would narrow nothing."""
    used = {word_key(term.text) for term in searcher.interpret(text).terms}
    common, chosen = common_words(searcher, [hit.photo for hit in hits]), dict[str, str]()
    for word in sorted(common.keys() - searcher.hidden, key=lambda word: (-common[word], word)):
        if 1 < common[word] < 0.9 * len(hits) and word_key(word) not in used:
            chosen.setdefault(word_key(word), word)
    return list(chosen.values())[:count]


def words_to_review(searcher: Searcher, taught: Collection[str], needed: int) -> list[str]:
    """Words in use: the `taught` ones before the rest, and then those with the fewest answers first.

    Unless those are more than `needed`, the starter words that the photos most often show come after them.
    """

    def askable(word: str) -> bool:
        return word not in searcher.hidden and not word.isdigit()  # A year cannot be seen in a photo.

    answers: Counter[str] = Counter()
    for labels in searcher.guesser.labels:
        answers.update({word: labels.answered[word] for word in filter(askable, labels.present)})
    own = sorted(answers, key=lambda word: (word not in taught, answers[word], word))
    if len(own) > needed:
        return own
    catalogue = Catalogue(searcher.shelves)
    sample = evenly(np.sort(catalogue.photos[catalogue.embedded]), LOOKED_AT).tolist()
    shown = [word for word, _ in common_words(searcher, sample).most_common() if askable(word)]
    return list(dict.fromkeys([*own, *shown]))


def questions(searcher: Searcher, catalogue: Catalogue, word: str, count: int) -> list[Hit]:
    """Unanswered photos that may well have the word, where the score is most in doubt and least informed."""
    (term,) = searcher.interpret(quote(word)).readings[0]
    unanswered = catalogue.embedded & (catalogue.matches(term.tags, ()) == Match.UNKNOWN)
    if not term.guess or not unanswered.any():
        return []
    model = searcher.guesser.model(term.text)
    # The likeliest photos of a common word are all beyond doubt, so a sample of the rest is looked at too.
    rows = np.union1d(
        catalogue.along(model.direction, LOOKED_AT, unanswered), evenly(np.flatnonzero(unanswered), LOOKED_AT)
    )
    vectors = catalogue.vectors(rows)
    scores, novelty = model.scores_and_novelty(vectors)
    likely = np.flatnonzero(scores >= min(WORTH_ASKING, searcher.guesser.cut_off(term.text, model)))
    worth, scenes, chosen = scores * (1 - scores) * novelty, centred(vectors), list[int]()
    for index in likely[np.argsort(-worth[likely])].tolist():
        if len(chosen) < count and (scenes[chosen] @ scenes[index] < SAME_SCENE).all():
            chosen.append(index)
    scored = ((int(catalogue.photos[rows[index]]), float(scores[index])) for index in chosen)
    hits = [Hit(photo, score, (Reason(word, "suggestion", score),)) for photo, score in scored]
    return sorted(hits, key=lambda hit: -hit.score)
