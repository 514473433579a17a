"""An admin's words as a tree: reading it, moving a word, choosing a sense and importing a hierarchy."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache

from django.db import transaction

from annor_web.admin.words import words_of
from annor_web.library import senses, vocabulary
from annor_web.tagging.knowledge import current_labels, public_words
from annotation.lexicon.hierarchy import cycle_in
from annotation.lexicon.wordnet import reach, wordnet
from annotation.lexicon.words import clean_word, word_key
from annotation.taxonomy import Taxonomy, taxonomy_of
from indexing.errors import AnnorError

MAX_LEVELS = 30


@dataclass(frozen=True)
class Branch:
    """`parent` is None at the top."""

    word: str
    parent: str | None
    depth: int
    photos: int
    sense: str | None
    moved: bool


@dataclass(frozen=True)
class Sense:
    sense: str
    words: list[str]
    kind_of: list[str]
    chance: float


@dataclass(frozen=True)
class Place:
    """`chosen` and `moved` say whether an admin gave the sense and the parent."""

    word: str
    sense: str | None
    chosen: bool
    moved: bool
    broader: list[str]
    senses: list[Sense]


def tree_of(user_id: int | None, part: str = "") -> list[Branch]:
    """Each word, then those under it. A broader word that nobody uses is there if it joins two or more."""
    photos = tuple((each.word, each.photos) for each in words_of(user_id) if each.photos)
    with _taxonomy(user_id) as taxonomy:
        branches, lines = _whole_tree(taxonomy, photos)
    if not (wanted := part.strip().lower()):
        return branches
    found = (each.word for each in branches if wanted in each.word or wanted in lines[each.word])
    shown = {each for word in found for each in (word, *lines[word])}
    return [each for each in branches if each.word in shown]


@lru_cache(maxsize=2)
def _whole_tree(taxonomy: Taxonomy, counts: tuple[tuple[str, int], ...]) -> tuple[list[Branch], dict[str, list[str]]]:
    """With the words above each. It takes 40 µs a word, and a taxonomy is made anew whenever it would change."""
    photos, moved = dict(counts), taxonomy.choices.parents
    spelled = {word_key(word): word for word in (*moved.values(), *moved, *reversed(photos)) if word}
    listed = {*photos, *spelled.values()}
    lines = {word: [spelled.get(word_key(each), each) for each in taxonomy.broader(word)] for word in listed}
    ways: dict[str, set[str]] = defaultdict(set)
    for word, line in sorted(lines.items()):
        for place, each in enumerate(line):
            lines.setdefault(each, line[place + 1 :])
            ways[each].add(line[place - 1] if place else word)
    kept = listed | {word for word in ways if len(ways[word]) > 1}
    parents = {word: next((each for each in lines[word] if each in kept), "") for word in sorted(kept)}
    while cycle := cycle_in(parents):  # Senses follow the labels, and so can turn a move into one.
        parents[min(cycle)] = ""

    children: dict[str, list[str]] = {}
    for word, parent in parents.items():
        children.setdefault(parent, []).append(word)
    found, pending = [], [("", -1)]
    while pending:
        word, depth = pending.pop()
        if word:
            sense = _name(taxonomy.sense(word))
            found.append(Branch(word, parents[word] or None, depth, photos.get(word, 0), sense, word in moved))
        branches_first = sorted(children.get(word, ()), key=lambda each: each not in children)
        pending += [(each, depth + 1) for each in reversed(branches_first)]
    return found, lines


def place_of(user_id: int | None, text: str) -> Place:
    word, net = _spelled(vocabulary.rules(user_id), text), wordnet()
    with _taxonomy(user_id) as taxonomy:
        sense, chances, choices = taxonomy.sense(word), taxonomy.chances(word), taxonomy.choices
        offered = [
            Sense(
                net.name(each),
                [lemma.spelling for lemma in net.lemmas(each)],
                [net.lemmas(above)[0].spelling for above in reach([each], lambda s: net.hypernyms(s)[:1])][1:4],
                round(chances.get(each, 0), 3),
            )
            for each in dict.fromkeys([*chances, sense])
            if each is not None
        ]
        return Place(
            word, _name(sense), word in choices.senses, word in choices.parents, taxonomy.broader(word), offered
        )


def choose_sense(user_id: int | None, text: str, sense: str | None) -> None:
    """Any of WordNet's, so that a word in another language can have one. "" is none, and None leaves it to Annor."""
    name = sense and wordnet().name(wordnet().named(sense.strip().lower()))
    _store(user_id, "sense", {_spelled(vocabulary.rules(user_id), text): name})


def move(user_id: int | None, parents: Mapping[str, str | None]) -> int:
    """All of the words or none. "" is the top, and None leaves it to Annor. Gives how many have a new parent."""
    decided, before = vocabulary.rules(user_id), senses.choices_for(user_id)
    given = {_spelled(decided, word): parent and _spelled(decided, parent) for word, parent in parents.items()}
    after = {word: parent for word, parent in {**before.parents, **given}.items() if parent is not None}
    _require_shallow_tree({word_key(word): word_key(parent) for word, parent in after.items() if parent})
    with current_labels(user_id) as labels:
        taxonomy = Taxonomy(labels, replace(before, parents=after))
        for word, parent in given.items():
            if parent and taxonomy.sense(word) != taxonomy.sense(parent) and word_key(word) in taxonomy.above(parent):
                raise AnnorError(
                    f"“{word}” cannot go under “{parent}”, which is a kind of it. "
                    f"Move “{parent}” or change its sense first."
                )
    _store(user_id, "parent", given)
    return sum(before.parents.get(word) != parent for word, parent in given.items())


def _require_shallow_tree(parents: Mapping[str, str]) -> None:
    """Each word carries all those above it, so a long chain would cost its length squared."""
    if cycle := cycle_in(parents):
        raise AnnorError(f"That would make a cycle: {' under '.join(f'“{word}”' for word in cycle[:8])}.")
    level = set(parents)
    for _ in range(MAX_LEVELS):
        level = {parents[word] for word in level if word in parents}
    if level:
        raise AnnorError(f"That would make more than {MAX_LEVELS} levels, counting from “{min(level)}”.")


def _store(user_id: int | None, field: str, values: Mapping[str, str | None]) -> None:
    """A choice that names one of the admin's private words is theirs alone, so that it gives nothing away."""
    private = {each.word for each in words_of(user_id)} - {each.word for each in words_of(None)} - public_words()
    own = {word: value for word, value in values.items() if word in private or value in private}
    with transaction.atomic():
        senses.store(user_id, field, dict.fromkeys(values) | own)
        senses.store(None, field, {word: value for word, value in values.items() if word not in own})


@contextmanager
def _taxonomy(user_id: int | None) -> Iterator[Taxonomy]:
    with current_labels(user_id) as labels:
        yield taxonomy_of(labels, senses.choices_for(user_id))


def _spelled(decided: vocabulary.Rules, text: str) -> str:
    return decided.aliases.get(word := clean_word(text), word)


def _name(synset: int | None) -> str | None:
    return None if synset is None else wordnet().name(synset)
