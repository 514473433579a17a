"""What is typed in the search box: words, "quoted tags", -exclusions and OR."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from annotation.lexicon.words import plain_spelling
from indexing.errors import AnnorError

MAX_LENGTH = 500

_BARE, _COMMA = r"[^\s,;，、]+", "[,;，、]"
_LEAD_IN = r"^(?:show me |find )?(?:a |an |all |my )?(?:photo|picture|image|pic)s? (?:of|with) "
# A lone "no" is as often part of a name, as in "no entry sign", so it negates only the last word of a list's item.
_NEGATION = r"(?:(?:and |but )?(?:not|without)|(?:and|but|with) no)(?= |$)|(?<=[ ,])no(?= [^\s\d]+(?:,|$))"
# Phones type curly quotes. A quote that is never closed runs to the end.
_QUOTED = r'["“”„«](?P<quoted>(?:\\.|[^"“”»])*)["“”»]?'
_TOKEN = re.compile(
    rf"{_LEAD_IN}|(?P<negation>{_NEGATION})|(?P<minus>[-−–](?=\S))?(?:{_QUOTED}|(?P<bare>{_BARE}))|{_COMMA}"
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
    return plain_spelling(shown)


def parse(typed: str, first_word: Callable[[list[str]], int] = lambda parts: 1) -> Query:
    """`first_word` tells how many of some parts make up the first tag, which is what an exclusion takes."""
    text, at = plain(typed), 0
    alternatives: list[list[Piece]] = [[]]
    excluded, negated, in_run, in_list = [], False, False, False
    while token := _TOKEN.search(text, at):
        bare, pieces, at = token["bare"], alternatives[-1], token.end()
        was_in_run, was_in_list, in_run, in_list = in_run, in_list, False, False
        piece = Piece(bare) if bare else Piece(re.sub(r"\\(.)", r"\1", token["quoted"] or "").strip(), quoted=True)
        if token["negation"] or (was_in_list and token[0] in ("or", "nor")):  # The network cannot read a negation.
            negated = True
        elif token[0] in ("or", "|"):
            alternatives.append([])
        elif not piece.text or token[0] == "-" or (negated and bare in ("a", "an", "the", "any")):
            continue
        elif token["minus"] or negated:
            if bare:
                parts = re.split(_COMMA, text[token.start("bare") :])[0].split()
                piece = Piece(" ".join(parts[: first_word(parts)]))
                at += len(piece.text) - len(bare)
            excluded.append(piece)
            # "Without cats or dogs" wants neither, but someone who types OR in capitals means the operator.
            in_list, negated = negated and " OR " not in typed, False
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
