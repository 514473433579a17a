"""Cutting names, captions and queries into tokens that match whatever their case, accents and number."""

import re
import unicodedata

from annotation.lexicon.plurals import singular_key
from indexing.photos.files import SUFFIXES

FILLERS = frozenset(("a", "an", "the", "my", "and", "in", "on", "at", "of", "with", "by", "to", "for", "from", "photo"))

# Scripts that are written without spaces are taken a character at a time.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_LETTERS = rf"[^\W\d_{_UNSPACED}]++"
# A code such as "3fa85f64" is one token, not six.
_TOKEN = re.compile(rf"(?:{_LETTERS}\d++|\d++{_LETTERS}){{2}}[^\W_]*|\d+|{_LETTERS}|[{_UNSPACED}]")
_HUMP = re.compile(r"[A-Z](?<=[a-z][a-z].)(?=[a-z])")
_ACCENT = re.compile("[\u0300-\u036f]")
_SUFFIX = re.compile(rf"\.(?:{'|'.join(suffix[1:] for suffix in SUFFIXES)})\b", re.IGNORECASE)


def tokens(text: str) -> list[str]:
    """Those of "Trips/RedCars_2019.JPG" are trip, redcar, 2019, red and car."""
    text = _SUFFIX.sub("", text)
    found = _TOKEN.findall(_fold(text + " " + _HUMP.sub(r" \g<0>", text) if _HUMP.search(text) else text))
    return [singular_key(token) if token.isalpha() else token for token in found]


def word_key(word: str) -> str:
    """The same for the spellings of a tag that a search does not tell apart."""
    return " ".join(map(singular_key, _fold(word).replace("-", " ").replace("_", " ").split())) or word


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())))
