"""The keywords in free text."""

import re
from functools import cache

from annotation.lexicon.wordnet import wordnet
from annotation.lexicon.words import MAX_LENGTH, fold

LONGEST_NAME, MOST_CHARACTERS = 3, 2000
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*|[^\w\s]|\d")
# WordNet has no function words but by accident ("are", a unit of area). Then what any photo's caption might say.
_EMPTY = """
the and but for nor with without from into onto upon over under above below near beside behind between among amongst
through across along around against toward towards during before after while since until than then that this these
those there here where when what which who whom whose how why are was were been being has have had does did can could
may might must shall should will would not its his her hers him she they them their our ours you your some any all
each both few many much more most other another such one two three four five six seven eight nine ten several very
out off via per also photo photos photograph picture image view shot front side top middle left right background
foreground group couple next
"""


def caption_words(text: str) -> list[str]:
    """Its nouns, a compound such as "polar bear" as one, and the words that WordNet lacks."""
    parts, net, found = _WORD.findall(text[:MOST_CHARACTERS].lower()), wordnet(), []
    while parts:
        lengths = range(min(LONGEST_NAME, len(parts)), 1, -1) if _says_something(parts[0]) else ()
        length = next((length for length in lengths if net.senses(" ".join(parts[:length]))), 1)
        word, parts = " ".join(parts[:length]), parts[length:]
        if _says_something(word) and word not in net.others:
            found.append(word)
    return list(dict.fromkeys(found))


def _says_something(word: str) -> bool:
    return (2 if fold(word).isascii() else 1) < len(word) <= MAX_LENGTH and word not in _empty()


@cache
def _empty() -> frozenset[str]:
    return frozenset(_EMPTY.split())
