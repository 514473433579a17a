"""The starter vocabulary, which tags photos before anyone has labelled one. `starter.txt` gives its syntax."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class Phrase:
    """A text for the network, the facet in which it competes, and the words it implies, narrowest first."""

    text: str
    facet: str
    words: tuple[str, ...]

    @property
    def name(self) -> str:
        return _without_hint(self.text)


@cache
def starter_phrases() -> tuple[Phrase, ...]:
    facet = ""
    lineage: dict[str, tuple[str, ...]] = {}
    phrases: dict[str, Phrase] = {}

    def define(entry: str, broader: tuple[str, ...]) -> tuple[str, ...]:
        texts = entry.strip().removeprefix("~").split("/")
        word = _without_hint(texts[0])
        words = broader if entry.strip().startswith("~") else lineage.setdefault(word, (word, *broader))
        for text in texts:
            phrases.setdefault(f"{facet}:{text}", Phrase(text, facet, words))
        return words

    for line in files(__package__).joinpath("starter.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            facet = line.strip("[]")
        elif line and not line.startswith("#"):
            head, _, entries = line.rpartition(":")
            broader = define(head, ()) if head else ()
            for entry in entries.split(","):
                define(entry, broader)
    return tuple(phrases.values())


@cache
def starter_words() -> tuple[str, ...]:
    return tuple(dict.fromkeys(word for phrase in starter_phrases() for word in phrase.words))


def _without_hint(text: str) -> str:
    return text.partition(" (")[0]
