"""The one spelling of a tag, whoever typed it and wherever."""

import re
import unicodedata
from collections.abc import Iterable

from annotation.lexicon.plurals import singular_key
from indexing.errors import AnnorError

MAX_LENGTH = 100
_ACCENT = re.compile("[\u0300-\u036f]")
# Full-width letters, digits and hyphens, and half-width kana. Chinese has its own use for full-width punctuation.
_OTHER_WIDTH = re.compile("[－０-９Ａ-Ｚａ-ｚｦ-ﾟ]+")


class BadWordError(AnnorError):
    pass


def plain_spelling(text: str) -> str:
    """Lower case, in composed form and the usual width, with single spaces. The editor's `cleanWord` does the same."""
    usual = _OTHER_WIDTH.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text.replace("\u200b", ""))
    return " ".join(unicodedata.normalize("NFC", usual.lower()).split())


def clean_word(text: str) -> str:
    word = plain_spelling(text)
    # An address cannot end in "." or "..".
    if all(character in ". " or unicodedata.category(character) == "Cf" for character in word):
        raise BadWordError("A tag cannot be empty, or only dots.")
    if len(word) > MAX_LENGTH:
        raise BadWordError(f"A tag has at most {MAX_LENGTH} characters; “{word[:30]}…” has {len(word)}.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in word):
        raise BadWordError("A tag cannot hold control characters.")
    return word


def split_words(texts: Iterable[str]) -> list[str]:
    """The pieces of lists that are separated by semicolons, commas, bars, tabs or lines; not yet cleaned."""
    pieces = []
    for text in texts:
        # Scripts that write a list into a cell leave its brackets and quotes.
        listed = re.fullmatch(r"""\[(\s*|\s*['"].*)\]""", text, re.DOTALL)
        parts = re.split(r"[;,|\t\r\n，、；]", listed[1] if listed else text)
        pieces += [part.strip().strip("'\"") if listed else part for part in parts]
    return [piece for piece in pieces if piece.strip()]


def word_key(word: str) -> str:
    """The same for the spellings of a tag that a search does not tell apart."""
    return " ".join(map(singular_key, fold(word).replace("-", " ").replace("_", " ").split())) or word


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())))
