"""Which words are kinds of which, for someone who may see certain labels.

A word lies under its sense, and a sense under its hypernyms. The starter vocabulary adds what WordNet files
elsewhere: to it a banana is no food. A word that an admin has moved lies under its new parent alone, and takes its
sense along.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache

from annotation.company import company
from annotation.labels import LabelSet
from annotation.lexicon.choices import NO_CHOICES, Choices
from annotation.lexicon.senses import starter_sense, usual, weigh
from annotation.lexicon.starter import starter_phrases
from annotation.lexicon.wordnet import reach, wordnet
from annotation.lexicon.words import word_key

Node = str | int  # A word or a synset.

_TOO_GENERAL = """
entity.n.01 physical_entity.n.01 abstraction.n.06 object.n.01 whole.n.02 thing.n.12 matter.n.03 causal_agent.n.01
living_thing.n.01 organism.n.01 artifact.n.01 instrumentality.n.03 natural_object.n.01 group.n.01 attribute.n.02
relation.n.01 part.n.01 part.n.02 part.n.03 state.n.02 psychological_feature.n.01 cognition.n.01 measure.n.02
act.n.02 event.n.01 process.n.06 phenomenon.n.01 communication.n.02 location.n.01 region.n.01 region.n.03 point.n.02
substance.n.01 solid.n.01 unit.n.05 commodity.n.01 consumer_goods.n.01 covering.n.02 creation.n.02 property.n.02
"""
# A word that is in no one's use has each sense that is at least this likely, beside its likeliest.
_CREDIBLE = 0.3
# In these facets of the starter vocabulary a broader word is a place or an occasion, not a kind.
_NOT_KINDS = ("scenes", "conditions")


class Taxonomy:
    """Remembers its answers, so it holds only until the labels change. `taxonomy_of` sees to that."""

    def __init__(self, labels: Sequence[LabelSet] = (), choices: Choices = NO_CHOICES) -> None:
        self.labels, self.choices, self._net = labels, choices, wordnet()
        self.sense, self.above, self.name = lru_cache(maxsize=2**16)(self._sense), cache(self._above), cache(self._name)
        self.senses = lru_cache(maxsize=2**16)(self._senses)
        self._keys_below = lru_cache(maxsize=256)(self._find_keys_below)
        # The words that have been put under each key, or given a sense, which WordNet would not lead to.
        self._children: dict[str, list[str]] = defaultdict(list)
        for word, parent in (*_starter_parents().items(), *choices.parents.items()):
            self._children[word_key(parent)].append(word)
        for word, name in choices.senses.items():
            if name:
                self._children[word_key(name.rpartition(".n.")[0])].append(word)
        self._moved = {word_key(word): word for word in sorted(choices.parents, reverse=True)}

    def chances(self, word: str) -> dict[int, float]:
        """Of each of its senses, likeliest first, whatever an admin has chosen."""
        return weigh(word, company(self.labels, word)) if len(usual(word)) > 1 else usual(word)

    def is_under(self, word: str, broader: str, sense: int | None = None) -> bool:
        """A word lies under its synonyms too."""
        above = self.above(word)
        return word_key(broader) in above or (self.sense(broader) if sense is None else sense) in above

    def narrower(self, word: str, in_use: Callable[[frozenset[str]], Iterable[str]]) -> list[str]:
        """Its synonyms and its kinds, among the words that `in_use` gives for some keys."""
        found: list[list[str]] = []
        senses: list[int | None] = [*self.senses(word)]
        for sense in senses or [None]:
            candidates = sorted({*in_use(self._keys_below(word, sense))})
            found.append([each for each in candidates if self.is_under(each, word, sense)])
        return [each for each in max(found, key=len) if word_key(each) != word_key(word)]

    def broader(self, word: str) -> list[str]:
        """The words on its main line to the top, nearest first: those that admins gave, and everyday ones."""
        line = self._line([word])
        names = (node if isinstance(node, str) else self.name(node) for node in line if node != self.sense(word))
        return [name for name in dict.fromkeys(names) if name and word_key(name) != word_key(word)]

    def _sense(self, word: str) -> int | None:
        if (chosen := self.choices.senses.get(word)) is not None:
            return self._net.named(chosen) if chosen else None
        return next(iter(self.chances(word)), None)

    def _above(self, word: str) -> dict[Node, int]:
        """The steps to it and to all that it lies under. Words are given by their keys."""
        start: list[Node] = [word]
        steps = reach(start, self._parents)
        return {word_key(node) if isinstance(node, str) else node: steps[node] for node in reversed(steps)}

    def _name(self, synset: int) -> str | None:
        """A word that would be understood in this sense: one in use or, failing that, an everyday one."""
        lemmas = self._net.lemmas(synset)
        words = [word for each in lemmas for word in (each.spelling.lower(), f"{each.spelling.lower()}s")]
        everyday = (each.spelling.lower() for each in lemmas if each.uses or starter_sense(each.spelling.lower()))
        return next((word for word in (*filter(self._is_known, words), *everyday) if self.sense(word) == synset), None)

    def _parents(self, node: Node, starter: bool = True) -> list[Node]:
        if isinstance(node, int):
            keys = (word_key(each.spelling) for each in self._net.lemmas(node)) if self._moved else ()
            moved = [self._moved[key] for key in keys if key in self._moved and self.sense(self._moved[key]) == node]
            hypernyms = self._net.hypernyms(node)[: 1 if node in _with_one_hypernym() else None]
            return [*moved[:1]] or [each for each in hypernyms if each not in too_general()]
        sense, key = self.sense(node), word_key(node)
        parents: list[Node] = [] if sense is None or sense in too_general() else [sense]
        if key in self._moved:
            parent = self.choices.parents.get(node, self.choices.parents[self._moved[key]])
            return [parent, *parents] if parent else parents
        parent = _starter_parents().get(key, "") if starter and sense == starter_sense(node) else ""
        # The starter vocabulary must not put back what an admin has moved, nor lead to a word in another sense.
        unmoved = not (parent and self._moved) or not any(isinstance(each, str) for each in self._line(parents))
        return [*parents, parent] if parent and unmoved and self.sense(parent) == starter_sense(parent) else parents

    def _line(self, start: list[Node]) -> Iterable[Node]:
        return reach(start, lambda node: self._parents(node, starter=False)[:1])

    def _senses(self, word: str) -> list[int]:
        """Its one sense if it is in use, and else each that is credible."""
        chances = usual(word)
        if len(chances) < 2 or self._is_known(word):
            return [] if (sense := self.sense(word)) is None else [sense]
        return [sense for sense, chance in chances.items() if chance >= _CREDIBLE * max(chances.values())]

    def _find_keys_below(self, word: str, sense: int | None) -> frozenset[str]:
        """Those of all the words that could lie under it."""
        keys, pending = set[str](), [(word_key(word), sense)]
        for key, meant in pending:
            new = {key, *(() if meant is None or meant in too_general() else self._net.keys_below(meant))} - keys
            keys |= new
            children = (child for each in new & self._children.keys() for child in self._children[each])
            pending += [
                (word_key(child), self.sense(child) if child in self.choices.parents else None) for child in children
            ]
        return frozenset(keys)

    def _is_known(self, word: str) -> bool:
        chosen = word in self.choices.senses or word in self.choices.parents
        return chosen or any(word in each.present for each in self.labels)


def taxonomy_of(labels: Sequence[LabelSet], choices: Choices) -> Taxonomy:
    return _taxonomy(tuple(labels), choices, tuple(each.version for each in labels))


@lru_cache(maxsize=8)
def _taxonomy(labels: tuple[LabelSet, ...], choices: Choices, _versions: tuple[int, ...]) -> Taxonomy:
    return Taxonomy(labels, choices)


@cache
def too_general() -> frozenset[int]:
    """Synsets that say nothing about a photo."""
    return frozenset(map(wordnet().named, _TOO_GENERAL.split()))


@cache
def _with_one_hypernym() -> frozenset[int]:
    """Synsets whose second would mislead a search: a car would be a container."""
    return frozenset([wordnet().named("wheeled_vehicle.n.01")])


@cache
def _starter_parents() -> dict[str, str]:
    phrases = (each for each in starter_phrases() if len(each.words) > 1 and each.facet not in _NOT_KINDS)
    return {word_key(each.words[0]): each.words[1] for each in phrases}
