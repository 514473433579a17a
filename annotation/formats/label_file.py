"""One label file while it is read: its contents, the photos that it names, and what it says of each."""

import json
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property, lru_cache
from pathlib import PurePosixPath
from types import TracebackType
from typing import Any

from annotation.formats.figures import Figure
from annotation.formats.finder import Matches
from annotation.formats.markup import Element, parse_xml
from annotation.formats.reading import Drawing, Reading
from annotation.formats.records import MAX_TAGS, FormatError, PhotoRecord, Size, Skipped, storable
from annotation.formats.text import read_text
from annotation.lexicon.words import BadWordError, clean_word
from indexing.errors import AnnorError

# What reaching into JSON or XML raises where it is laid out otherwise than its format says.
MISSHAPEN = (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError)
# The attribute by which every writer marks a suggestion, and by which every reader leaves it out.
SUGGESTED = "annor_suggestion"

_NOT_THINGS = {"__ignore__", "_background_"}
_KINDS = {"linestrip": "line", "polyline": "line", "points": "point"}
_clean = lru_cache(maxsize=65536)(clean_word)


class LabelFile:
    """A reader says what each entry holds inside `with file.at(photo, place)`, which reports a bad one and goes on.

    `chosen` is true if the user named this file, and not just its folder.
    """

    def __init__(self, reading: Reading, name: str, chosen: bool = False) -> None:
        self.reading, self.name, self.path, self.chosen = reading, name, reading.files[name], chosen
        self.unsupported: Counter[tuple[str, str]] = Counter()
        self._groups: dict[Hashable, Drawing] = {}

    @cached_property
    def text(self) -> str:
        return read_text(self.path, self.name)

    @cached_property
    def json(self) -> Any:
        return self.parse_json()

    def parse_json(self, object_hook: Callable[[dict[str, Any]], Any] | None = None) -> Any:
        try:
            return json.loads(self.text, object_hook=object_hook)
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise FormatError(f"{self.name}, {place}: not JSON ({error.msg}).") from error
        except (RecursionError, ValueError) as error:
            raise FormatError(f"{self.name} is nested too deeply, or has a number that is too long.") from error

    @cached_property
    def xml(self) -> Element:
        return parse_xml(self.text, self.name)

    def mentions(self, *marks: str) -> bool:
        """A cheap first test of its format, so that only what looks like labels is reported as damaged."""
        return any(mark in self.text for mark in marks)

    def find_all(self, names: Iterable[str]) -> dict[str, Matches]:
        return self.reading.finder.find_all(names, self.name)

    def photo(self, name: str, matches: Matches, place: str = "") -> PhotoRecord | None:
        """The one match, or None and a report."""
        if len(matches) == 1:
            self.lists(matches[0])
            return matches[0]
        self.lacks(name, matches, f"{self.name}, {place}" if place else self.name)
        return None

    def own_photo(self, declared: str = "") -> PhotoRecord | None:
        """For a file that labels one photo."""
        name = declared or PurePosixPath(self.name).stem
        return self.photo(name, self.reading.finder.own(self.name, declared))

    def lists(self, photo: PhotoRecord) -> None:
        photo.said.setdefault(self.name, set())

    def lacks(self, name: str, matches: Matches, where: str) -> None:
        if not name:
            cause = "no file name"
        elif matches:
            cause = f"it could be {' or '.join(photo.name for photo in matches[:5])}; give its full name"
        else:
            cause = "there is no such photo"
            self.reading.found.missing.append(storable(name))
        self.skip(name or where, f"{where}: {cause}.")

    def skip(self, name: str, reason: str) -> None:
        self.reading.found.skipped.append(Skipped(name, reason))

    def at(self, photo: PhotoRecord, place: str) -> "LabelFile":
        self._photo, self._where = photo, f"{self.name}, {place}"
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        if not isinstance(error, (AnnorError, *MISSHAPEN)):
            return False
        self.skip(self._photo.name, f"{self._where}: {explain(error)}")
        return True

    def tag(self, label: Any, partial: bool = False) -> str:
        """Give the photo this keyword, which it keeps even if its shape proves bad, and return the word."""
        if not isinstance(label, str | int) or label == "":
            raise BadWordError("It has no label.")
        word, photo = _clean(str(label)), self._photo
        if word in _NOT_THINGS:
            return word
        self._say(word)
        if word not in photo.keywords:
            photo.keywords.append(word)
            if partial:
                photo.partial.add(word)
        if not partial and photo.partial:
            photo.partial.discard(word)
        return word

    def deny(self, label: str) -> None:
        self._say(word := _clean(label))
        if word not in self._photo.absent:
            self._photo.absent.append(word)

    def _say(self, word: str) -> None:
        if word not in (said := self._photo.said[self.name]) and len(said) >= MAX_TAGS:
            raise BadWordError(f"A file gives a photo at most {MAX_TAGS:,} tags.")
        said.add(word)

    def draw(self, word: str, figure: Figure, frame: Size | None = None, group: Hashable = None) -> None:
        """Figures with the same word and `group` are the parts of one object. Boxes stay apart."""
        if word in _NOT_THINGS:
            self.leave_out("ignored area")
        elif not figure.rings and figure.shape is None:
            self.leave_out(_KINDS.get(figure.kind, figure.kind))
        else:
            drawing = Drawing(self._photo, word, [figure], self.name, self._where, frame)
            if group is not None and figure.kind != "box":
                first = self._groups.setdefault((self._photo.name, word, group), drawing)
                if first is not drawing:
                    first.figures.append(figure)
                    return
            self.reading.drawings.append(drawing)

    def leave_out(self, kind: str) -> None:
        self.unsupported[self._photo.name, storable(kind[:40])] += 1


def explain(error: BaseException) -> str:
    if isinstance(error, AnnorError):
        return str(error)
    if isinstance(error, KeyError):
        return f"It has no “{error.args[0]}”."
    return f"A value is missing, or is not what the format asks for ({str(error)[:100]})."


def frame_of(width: Any, height: Any) -> Size | None:
    """None where the file leaves the size out, or gives zeros."""
    try:
        size = round(float(width)), round(float(height))
    except (TypeError, ValueError, OverflowError):
        return None
    return size if min(size) > 0 else None
