"""Cutting names, captions and queries into tokens that match whatever their case, accents and number."""

import re
from collections.abc import Sequence

import numpy as np

from annotation.lexicon.plurals import singular_key
from annotation.lexicon.words import fold
from indexing.photos.files import SUFFIXES

FILLERS = frozenset(("a", "an", "the", "my", "and", "in", "on", "at", "of", "with", "by", "to", "for", "from", "photo"))

# Scripts that are written without spaces are taken a character at a time.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_LETTERS = rf"[^\W\d_{_UNSPACED}]++"
# Parts one text from the next.
_END = "\0"
# A code such as "3fa85f64" is one token, not six.
_TOKEN = re.compile(rf"{_END}|(?:{_LETTERS}\d++|\d++{_LETTERS}){{2}}[^\W_]*|\d+|{_LETTERS}|[{_UNSPACED}]")
_HUMP = re.compile(r"[A-Z](?<=[a-z][a-z].)(?=[a-z])")
_SUFFIX = re.compile(rf"\.(?:{'|'.join(suffix[1:] for suffix in SUFFIXES)})\b", re.IGNORECASE)


def tokens(text: str) -> list[str]:
    """Those of "Trips/RedCars_2019.JPG" are trip, redcar, 2019, red and car."""
    return _tokens([text])


def hashed_tokens(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The `hash` of every token, and the place of the text that it is from."""
    hashes = np.fromiter(map(hash, _tokens(texts)), np.int64)
    ends = hashes == hash(_END)
    return hashes[~ends], np.cumsum(ends)[~ends]


def _tokens(texts: Sequence[str]) -> list[str]:
    """All of the texts go through each step together, since a library may have a million."""
    both_ways = (text + " " + _HUMP.sub(r" \g<0>", text) if _HUMP.search(text) else text for text in texts)
    found = _TOKEN.findall(fold(_SUFFIX.sub("", _END.join(text.replace(_END, " ") for text in both_ways))))
    singular = {token: singular_key(token) for token in set(filter(str.isalpha, found))}
    return list(map(singular.get, found, found))
