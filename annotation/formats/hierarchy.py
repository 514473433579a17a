"""A hierarchy of words in a table: parent and child columns, a column a level, or a path a row."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path

from annotation.formats.cells import BLANKS, Row, text_rows, xlsx_sheets
from annotation.formats.headings import is_keywords, is_never_keywords, plain
from annotation.formats.records import FormatError
from annotation.formats.table_layout import HEADER_WITHIN, cell
from annotation.formats.text import read_text
from annotation.lexicon.hierarchy import cycle_in
from annotation.lexicon.words import BadWordError, clean_word, split_words

MAX_BYTES, MAX_WORDS, MAX_DEPTH = 5_000_000, 50_000, 30

_NOUN = "(term|word|keyword|tag|name|category|concept|label)?s?"
_PARENT = re.compile(f"(parent|broader|bt|hypernym|oberbegriff|kindof){_NOUN}(id)?")
_CHILD = re.compile(f"(child|children|narrower|nt|hyponym|unterbegriff){_NOUN}")
_LEVEL = re.compile(r"(top|main)?(level|lvl|l|tier|ebene|niveau)\d*|(main|top|(sub)*)(category|group|class|type)\d*")
_PATH = re.compile(r"(full|keyword|tag)?(path|hierarchy)s?|hierarchical(subject|keyword)s?")
# Lightroom's, digiKam's and people's own. A bare slash counts only where no other is used, for "b/w" is one word.
_SEPARATORS = (re.compile(r"\||-?>+|[›»→\\]|::| / "), re.compile("/"))
_BLANKS = BLANKS | {"none"}

Line = tuple[int, list[str]]


def read_hierarchy(path: Path, name: str) -> dict[str, str]:
    """Each word's parent. Words at the top are left out. Any fault refuses the whole file."""
    if path.stat().st_size > MAX_BYTES:
        raise FormatError(f"{name} is over the limit of {MAX_BYTES // 10**6} MB for a hierarchy.")
    parents, lines = dict[str, str](), dict[str, int]()
    for line, cells in (each for rows in _sheets(path, name) for each in _lineages(rows, name)):
        try:
            words = [clean_word(each) for each in cells if each.strip().lower() not in _BLANKS]
        except BadWordError as error:
            raise FormatError(f"{name}, line {line}: {error}") from error
        for parent, word in pairwise(word for word, _ in groupby(words)):  # A short branch may repeat its last word.
            lines.setdefault(word, line)
            if parents.setdefault(word, parent) != parent:
                raise FormatError(
                    f"{name}, line {line}: “{word}” is under “{parent}”, but under “{parents[word]}” on line "
                    f"{lines[word]}. A word has one parent."
                )
    if not 0 < len(parents) <= MAX_WORDS:
        raise FormatError(
            f"{name} puts {len(parents):,} words under others; from 1 to {MAX_WORDS:,} are needed. Use columns headed "
            "“parent” and “child”, a column for each level, or paths such as animal > cat > tiger."
        )
    if cycle := cycle_in(parents):
        steps = (f"“{word}” is under “{parent}” on line {lines[word]}" for word, parent in pairwise(cycle[:8]))
        raise FormatError(f"{name} has a cycle: {', and '.join(steps)}.")
    return parents


def _sheets(path: Path, name: str) -> list[list[Row]]:
    if name.lower().endswith(".xlsx"):
        return [rows for _, rows in xlsx_sheets(path, name)]
    text = re.sub(r"\Asep=.\r?\n|^#.*", lambda found: "\n" * found[0].count("\n"), read_text(path, name), flags=re.M)
    if not re.search(r"[\t;,]", text) and not _SEPARATORS[0].search(text):  # An outline may be indented by spaces.
        step = min(map(len, re.findall(r"^ +(?=\S)", text, re.M)), default=1)
        text = re.sub(r"^ +", lambda found: "\t" * (len(found[0]) // step), text, flags=re.M)
    start = text[:100_000]
    delimiter = max("\t;,", key=lambda each: sum(len(row.cells) > 1 for row in text_rows(start, each)))
    return [list(text_rows(text, delimiter))]


def _lineages(rows: Sequence[Row], name: str) -> Iterator[Line]:
    """Each row's words, broadest first."""
    if broken := next((row for row in rows if row.error), None):
        raise FormatError(f"{name}, line {broken.line}: {broken.error}.")
    rows = [row for row in rows if any(row.cells)]
    start = next((place for place, row in enumerate(rows[:HEADER_WITHIN]) if _is_header(row.cells)), None)
    header = [] if start is None else rows[start].cells
    body = [row for row in rows[0 if start is None else start + 1 :] if row.cells != header]

    def headed(pattern: re.Pattern[str]) -> list[int]:
        return [column for column, heading in enumerate(header) if pattern.fullmatch(plain(heading))]

    if headed(_PARENT) or headed(_CHILD):
        yield from _pairs(header, body, headed(_PARENT), headed(_CHILD), name)
        return
    width = len(header) or max((len(row.cells) for row in body), default=0)
    wordy = [each for each in range(width) if any(re.search(r"[^\d\s.]", cell(row.cells, each)) for row in body)]
    columns = headed(_PATH)[:1] or [each for each in wordy if not is_never_keywords(cell(header, each))]
    if len(numbered := [each for each in headed(_LEVEL) if plain(header[each])[-1].isdigit()]) == len(columns):
        columns = sorted(numbered, key=lambda each: (len(plain(header[each])), plain(header[each])))
    if len(columns) == 1:
        texts = [(row.line, cell(row.cells, columns[0])) for row in body]
        separator = next((each for each in _SEPARATORS if any(each.search(text) for _, text in texts)), _SEPARATORS[0])
        yield from ((line, separator.split(text)) for line, text in texts)
        return
    if len(columns) > MAX_DEPTH:
        raise FormatError(f"{name} has {len(columns)} columns of words; a hierarchy has at most {MAX_DEPTH} levels.")
    above: list[str] = []
    for row in body:  # Empty cells at the start of a row stand for those above them.
        cells = [cell(row.cells, column) for column in columns]
        indent = next((place for place, text in enumerate(cells) if text), 0)
        yield row.line, (above := above[:indent] + cells[indent:])


def _pairs(header: list[str], body: list[Row], parent: list[int], child: list[int], name: str) -> Iterator[Line]:
    """The other of the two columns may have any heading that suits words."""
    rest = [
        c
        for c, text in enumerate(header)
        if c not in parent + child and (is_keywords(text) or plain(text) in ("name", "concept"))
    ]
    if len(columns := [*(parent or rest)[:1], *(child or rest)[:1]]) < 2:
        raise FormatError(f"{name} needs a column headed “parent” and one headed “child”.")
    ids = [column for column, text in enumerate(header) if plain(text) == "id"]
    named = {cell(row.cells, column): cell(row.cells, columns[1]) for row in body for column in ids}
    for row in body:
        broader, narrower = (cell(row.cells, column) for column in columns)
        if broader not in named and broader.isdecimal() and int(broader[:9]) and ids:
            raise FormatError(f"{name}, line {row.line}: no row has the id “{broader}”.")
        broader = named.get(broader, "" if broader == "0" else broader) if broader else ""
        yield from ((row.line, [broader, each]) for each in split_words([narrower]))


def _is_header(cells: list[str]) -> bool:
    names = [plain(each) for each in cells if each]
    known = [any(pattern.fullmatch(each) for pattern in (_PARENT, _CHILD, _LEVEL, _PATH)) for each in names]
    others = [is_keywords(each) or is_never_keywords(each) for each in cells if each]
    # A row such as "person, child" is data.
    return any(map(_PATH.fullmatch, names[:1])) or (any(known) and sum(map(max, known, others)) >= min(len(names), 2))
