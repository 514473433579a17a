"""One key for an English noun's singular and plural. Unlike a stem, it keeps "universe" and "university" apart."""

import re
from functools import lru_cache

_IRREGULAR = {
    "people": "person",
    "children": "child",
    "mice": "mouse",
    "geese": "goose",
    "teeth": "tooth",
    "feet": "foot",
    "oxen": "ox",
    "cacti": "cactus",
    "fungi": "fungus",
    "antennae": "antenna",
    "larvae": "larva",
}
# These end in "s" and are not the plural of what is left.
_OWN_WORDS = frozenset(("news", "glasses", "shorts", "woods", "lens", "canvas", "iris", "mars", "goods", "arms"))
_IN_IE = (
    "(?:cook|mov|self|brown|prair|magp|coll|hood|smooth|zomb|vegg|calor|budg|bird|neckt|bowt|bean|goal|rook|aunt)ie"
)
# Each pair of forms is brought to one ending, which need not be a word's: "axe" and "axes" both give "ax".
_ENDINGS = [
    (re.compile(pattern), ending)
    for pattern, ending in (
        (r"(?<=kni)ves$|(?<=wi)ves$", "fe"),
        (r"(?:(?<=[ch]al)|(?<=[eo]l)|(?<=[eo]a)|(?<=oo)|(?<=scar)|(?<=whar)|(?<=thie))ves$", "f"),
        (r"(?<![aeo])men$|(?<=wo)men$|(?<=[cr]e)men$", "man"),
        (rf"\b({_IN_IE})s$", r"\1"),
        (r"(?<=..)ies$", "y"),
        (r"(?:(?<=[cs]h)|(?<=[xz])|(?<=ss)|(?<=..o))es?$", ""),
        (r"(?:(?<=\bbus)|(?<=\bgas)|(?<=lens)|(?<=nvas)|(?<=iris)|(?<=[prtc]us))es$", ""),
        (r"(?<=..[^su])s$|(?<=emu)s$|(?<=enu)s$", ""),
    )
]


@lru_cache(maxsize=2**16)
def singular_key(word: str) -> str:
    if word in _IRREGULAR or word in _OWN_WORDS:
        return _IRREGULAR.get(word, word)
    for pattern, ending in _ENDINGS:
        if found := pattern.search(word):
            return word[: found.start()] + found.expand(ending)
    return word
