"""Words that no labelled photo carries, such as "mammal", each true of a photo that has one of its keywords."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from annotation.evaluation.metrics import average_precision
from annotation.formats.cells import text_rows
from annotation.formats.headings import is_keywords
from annotation.formats.records import FormatError
from annotation.formats.text import read_text
from annotation.lexicon.words import clean_word, split_words
from indexing.errors import AnnorError


def read_broader(path: Path) -> dict[str, set[str]]:
    """Each row has a word and then its keywords, in one cell or in several."""
    found: dict[str, set[str]] = {}
    for row in text_rows(read_text(path), ","):
        words = [clean_word(each) for each in split_words(row.cells)]
        if row.error or len(words) == 1:
            raise FormatError(f"{path}, line {row.line}: {row.error or 'a word needs keywords after it'}.")
        if words and not all(map(is_keywords, words)):
            found.setdefault(words[0], set()).update(words[1:])
    if not found:
        raise FormatError(f"{path} has no rows such as “mammal,tiger;horse”.")
    return found


def score_broader(
    broader: Mapping[str, set[str]], keywords: Sequence[Collection[str]], scores: Sequence[Mapping[str, float]]
) -> dict[str, float]:
    """The average precision of each word that is true of any photo."""
    truth = {word: np.array([not kinds.isdisjoint(each) for each in keywords]) for word, kinds in broader.items()}
    if not (words := [word for word in broader if truth[word].any()]):
        raise AnnorError("No test photo has any of the broader words' keywords, so there is nothing to measure.")
    return {w: round(average_precision(np.array([each.get(w, 0) for each in scores]), truth[w]), 4) for w in words}
