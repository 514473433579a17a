"""A vocabulary file: the words to choose from, one a line."""

import csv
from pathlib import Path

from annotation.formats.records import FormatError
from annotation.formats.text import read_text
from annotation.lexicon.words import BadWordError, clean_word, split_words

MAX_WORDS = 50_000


def read_vocabulary(path: Path) -> list[str]:
    """Lines that start with # are comments."""
    words: dict[str, None] = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.lstrip().startswith("#"):
            try:
                cells = next(csv.reader([line], skipinitialspace=True), [])
                words.update(dict.fromkeys(map(clean_word, split_words(cells))))
            except (BadWordError, csv.Error) as error:
                raise FormatError(f"{path}, line {number}: {error}") from error
    if not 0 < len(words) <= MAX_WORDS:
        raise FormatError(f"{path} has {len(words):,} words; a vocabulary has from 1 to {MAX_WORDS:,}.")
    return list(words)
