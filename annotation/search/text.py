"""Cutting names, captions and queries into tokens that match whatever their case, accents and number."""

import re

from annotation.lexicon.plurals import singular_key
from annotation.lexicon.words import fold
from indexing.photos.files import SUFFIXES

FILLERS = frozenset(("a", "an", "the", "my", "and", "in", "on", "at", "of", "with", "by", "to", "for", "from", "photo"))

# Scripts that are written without spaces are taken a character at a time.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_LETTERS = rf"[^\W\d_{_UNSPACED}]++"
# A code such as "3fa85f64" is one token, not six.
_TOKEN = re.compile(rf"(?:{_LETTERS}\d++|\d++{_LETTERS}){{2}}[^\W_]*|\d+|{_LETTERS}|[{_UNSPACED}]")
_HUMP = re.compile(r"[A-Z](?<=[a-z][a-z].)(?=[a-z])")
_SUFFIX = re.compile(rf"\.(?:{'|'.join(suffix[1:] for suffix in SUFFIXES)})\b", re.IGNORECASE)


def tokens(text: str) -> list[str]:
    """Those of "Trips/RedCars_2019.JPG" are trip, redcar, 2019, red and car."""
    text = _SUFFIX.sub("", text)
    found = _TOKEN.findall(fold(text + " " + _HUMP.sub(r" \g<0>", text) if _HUMP.search(text) else text))
    return [singular_key(token) if token.isalpha() else token for token in found]
