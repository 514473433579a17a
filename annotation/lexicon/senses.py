"""Which of a word's senses a tag has. The commonest misleads: by it, "tiger" is a person and "plant" a factory."""

from collections.abc import Mapping
from functools import cache, lru_cache
from math import exp, log

from annotation.lexicon.starter import starter_phrases
from annotation.lexicon.wordnet import Lemma, reach, wordnet
from annotation.lexicon.words import word_key

# How often photos are of each of WordNet's topics, by the number of its lexicographer file. Model-labelled.
_TOPS, _ACT, _ANIMAL, _ARTIFACT, _BODY, _EVENT, _FOOD, _GROUP = 3, 4, 5, 6, 8, 11, 13, 14
_LOCATION, _OBJECT, _PERSON, _PHENOMENON, _PLANT, _SUBSTANCE = 15, 17, 18, 19, 20, 27
_PICTURED = {
    **{_TOPS: 3, _ANIMAL: 3, _OBJECT: 3, _PLANT: 2.5, _ARTIFACT: 2, _FOOD: 2, _PHENOMENON: 1.5},
    **{_LOCATION: 0.8, _BODY: 0.8, _SUBSTANCE: 0.7, _PERSON: 0.7, _ACT: 0.5, _EVENT: 0.5, _GROUP: 0.5},
}
_COLOUR, _ABSTRACT, _NAME = 2, 0.2, 0.1
# How much the company that a word keeps counts, and how much likelier the starter vocabulary's sense is.
_COMPANY, _STARTER = 6, 5
# So many starter words on either side of one are its company.
_BESIDE = 4
# The starter words that their company misleads. Model-labelled.
_CORRECTED = {
    **{"lamb": "lamb.n.01", "tea": "tea.n.01", "van": "van.n.05", "poster": "poster.n.01", "tile": "tile.n.01"},
    **{"quarry": "pit.n.05", "camera": "camera.n.01", "litter": "litter.n.02", "chain": "chain.n.03"},
    **{"crown": "crown.n.04", "form": "form.n.08", "column": "column.n.07", "well": "well.n.01", "cake": "cake.n.03"},
    **{"child": "child.n.01", "rocket": "rocket.n.01", "wheel": "wheel.n.01", "sponge": "sponge.n.01"},
}


def weigh(word: str, company: Mapping[str, float]) -> dict[int, float]:
    """The chance of each sense, likeliest first. `company` gives the share of the word's photos that have another."""
    return _in_company(usual(word), {other: (share, usual(other)) for other, share in company.items()})


@lru_cache(maxsize=2**16)
def usual(word: str) -> dict[int, float]:
    """The same for a word that keeps no company."""
    chances = _by_use(word)
    if len(chances) > 1 and (meant := starter_sense(word)) is not None:
        return _ranked({sense: chance + _STARTER * (sense == meant) for sense, chance in chances.items()})
    return chances


@lru_cache(maxsize=2**16)
def starter_sense(word: str) -> int | None:
    """Going by its broader words, its hint and the words beside it. None if it is no starter word."""
    if (place := _starter_places().get(word_key(word))) is None:
        return None
    if name := _CORRECTED.get(word_key(word)):
        return wordnet().named(name)
    phrases = starter_phrases()
    beside = (each.name for each in phrases[max(place - _BESIDE, 0) : place + _BESIDE + 1] if each.words)
    hint = phrases[place].text.partition("(")[2].rstrip(")").split()
    company = dict.fromkeys(beside, 0.5) | dict.fromkeys([*phrases[place].words, *hint[-1:]], 1.0)
    others = {other: (share, _by_use(other)) for other, share in company.items() if word_key(other) != word_key(word)}
    return next(iter(_in_company(_by_use(word), others)), None)


def _in_company(chances: dict[int, float], company: Mapping[str, tuple[float, dict[int, float]]]) -> dict[int, float]:
    if len(chances) < 2:
        return chances
    # For each broader synset and whole, how surely each other word lies under it.
    under = [(share, _lineages(tuple(theirs.items()))) for share, theirs in company.values()]

    def fit(sense: int) -> float:
        own = _lineage(sense)
        # A compound name may hold the other word, as "computer mouse" does. A mere synonym proves little: both
        # "glass" and "ice" are names of a drug.
        compounds = (each.spelling for each in wordnet().lemmas(sense) if " " in each.spelling)
        named = {part for each in compounds for part in word_key(each).split()}
        ties = [
            share * max((own[each] * theirs[each] for each in own.keys() & theirs), default=0)
            for share, theirs in under
        ]
        ties += [share for other, (share, _) in company.items() if word_key(other) in named]
        return sum(sorted(ties)[-3:]) / 2 + max(ties, default=0) / 2

    return _ranked({sense: chance * exp(_COMPANY * fit(sense)) for sense, chance in chances.items()})


@lru_cache(maxsize=2**16)
def _by_use(word: str) -> dict[int, float]:
    net = wordnet()
    lemmas = net.senses(word)
    places = (each for each in lemmas if net.topics[each.synset] == _LOCATION and not each.spelling.islower())
    place = next((each for each in places if each.number == 1), None)

    def weight(lemma: Lemma) -> float:
        topic = net.topics[lemma.synset]
        pictured = _COLOUR if lemma.uses and lemma.synset in _colours() else _PICTURED.get(topic, _ABSTRACT)
        figurative = _NAME if topic == _PERSON and not lemma.uses and lemma.number > 1 else 1
        # Where the first sense is a place, as for "arctic", that is what people mean.
        name = 1 if (lemma is place if place else lemma.spelling.islower()) else _NAME
        # People tag a thing by its usual name, and an everyday thing has many kinds.
        everyday = net.sizes[lemma.synset] ** 0.1 / (lemma.place + 1) ** 0.5
        return (lemma.uses + 1) ** 0.5 / lemma.number**0.4 * pictured * figurative * name * everyday

    return _ranked({lemma.synset: weight(lemma) for lemma in sorted(lemmas, key=weight)})


@lru_cache(maxsize=2**14)
def _lineage(sense: int) -> dict[int, float]:
    """It and all that it is a kind or a part of, each with how much it tells: 1 for a leaf, and 0 for "entity"."""
    net = wordnet()
    kinds = reach([sense], net.hypernyms)
    wholes = reach([whole for kind, steps in kinds.items() if steps < 2 for whole in net.holonyms(kind)], net.hypernyms)
    return {each: (1 - log(net.sizes[each]) / log(len(net.sizes))) ** 1.5 for each in (*kinds, *wholes)}


@lru_cache(maxsize=2**12)
def _lineages(chances: tuple[tuple[int, float], ...]) -> dict[int, float]:
    return {each: (chance / chances[0][1]) ** 0.3 for sense, chance in reversed(chances) for each in _lineage(sense)}


def _ranked(weights: Mapping[int, float]) -> dict[int, float]:
    total = sum(weights.values())
    return {sense: weights[sense] / total for sense in sorted(weights, key=lambda sense: (-weights[sense], sense))}


@cache
def _starter_places() -> dict[str, int]:
    return {word_key(each.name): place for place, each in reversed(list(enumerate(starter_phrases()))) if each.words}


@cache
def _colours() -> frozenset[int]:
    """WordNet files them with abstract qualities."""
    return frozenset(reach([wordnet().named("color.n.01")], wordnet().hyponyms))
