"""The one spelling of a tag, whoever typed it and wherever."""

import re
import unicodedata
from collections.abc import Iterable

from indexing.errors import AnnorError

MAX_LENGTH = 100


class BadWordError(AnnorError):
    pass


def clean_word(text: str) -> str:
    """Lower case, in composed form, with single spaces."""
    word = " ".join(unicodedata.normalize("NFC", text.lower()).replace("\u200b", "").split())
    if not word.strip("."):  # An address cannot end in "." or "..".
        raise BadWordError("A tag cannot be empty, or only dots.")
    if len(word) > MAX_LENGTH:
        raise BadWordError(f"A tag has at most {MAX_LENGTH} characters; “{word[:30]}…” has {len(word)}.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in word):
        raise BadWordError("A tag cannot hold control characters.")
    return word


def split_words(texts: Iterable[str]) -> list[str]:
    """The pieces of lists that are separated by semicolons, commas, bars, tabs or lines; not yet cleaned."""
    return [piece for text in texts for piece in re.split(r"[;,|\t\r\n]", text) if piece.strip()]
