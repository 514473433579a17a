"""What is typed in the search box: words, "quoted tags", -exclusions and OR."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from indexing.errors import AnnorError

MAX_LENGTH = 500

# Phones type curly quotes. A quote that is never closed runs to the end.
_TOKEN = re.compile(
    r'(?P<minus>[-−–](?=\S))?(?:["“”„«](?P<quoted>(?:\\.|[^"“”»])*)["“”»]?|(?P<bare>[^\s,;，、]+))|[,;，、]'
)
# What each phrase asks of `annotation.regions.relations`.
_SPATIAL = {
    **dict.fromkeys(("above", "over"), "above"),
    **dict.fromkeys(("below", "under", "beneath"), "below"),
    **dict.fromkeys(("beside", "next to"), "beside"),
    **dict.fromkeys(("adjacent to", "adjacent", "touching"), "adjacent"),
    **dict.fromkeys(("disjoint from", "disjoint", "apart from"), "disjoint"),
    **dict.fromkeys(("aligned with", "aligned"), "x-aligned y-aligned"),
    **dict.fromkeys(("x-aligned with", "x-aligned"), "x-aligned"),
    **dict.fromkeys(("y-aligned with", "y-aligned"), "y-aligned"),
}
_ARTICLE = re.compile("^(?:an?|the) ")


class QueryError(AnnorError):
    pass


@dataclass(frozen=True)
class Piece:
    """A run of bare words, or what one pair of quotes holds."""

    text: str
    quoted: bool = False


@dataclass
class Query:
    """A photo must match every piece of one of the `alternatives`, and none that is `excluded`."""

    alternatives: list[list[Piece]] = field(default_factory=list)
    excluded: list[Piece] = field(default_factory=list)


def plain(text: str) -> str:
    """As a tag is spelled."""
    if len(text) > MAX_LENGTH:
        raise QueryError(f"A search has at most {MAX_LENGTH} characters; this one has {len(text):,}.")
    shown = "".join(" " if unicodedata.category(each) in ("Cc", "Cs") else each for each in text)
    return " ".join(unicodedata.normalize("NFC", shown.lower()).replace("\u200b", "").split())


def parse(text: str) -> Query:
    alternatives: list[list[Piece]] = [[]]
    excluded, negated, in_run = [], False, False
    for token in _TOKEN.finditer(plain(text)):
        bare, pieces, was_in_run, in_run = token["bare"], alternatives[-1], in_run, False
        piece = Piece(bare) if bare else Piece(re.sub(r"\\(.)", r"\1", token["quoted"] or "").strip(), quoted=True)
        if token[0] in ("or", "|"):
            alternatives.append([])
        elif token[0] in ("not", "without"):  # The network cannot read a negation.
            negated = True
        elif not piece.text or token[0] == "-" or (negated and bare in ("a", "an", "the", "any")):
            continue
        elif token["minus"] or negated:
            excluded.append(piece)
            negated = False
        else:
            in_run = not piece.quoted
            pieces.append(Piece(f"{pieces.pop().text} {bare}") if in_run and was_in_run else piece)
    return Query([pieces for pieces in alternatives if pieces], excluded)


def spatial(text: str) -> Iterator[tuple[str, frozenset[str], str]]:
    """Each way to read a text as one thing, a spatial relation and another thing."""
    for phrase, kinds in _SPATIAL.items():
        before, found, after = text.partition(f" {phrase} ")
        if found:
            yield _ARTICLE.sub("", before), frozenset(kinds.split()), _ARTICLE.sub("", after)


def quote(word: str) -> str:
    """A query for this one tag."""
    return '"' + re.sub(r'(["“”»\\])', r"\\\1", word) + '"'
