"""What every reader gives and every writer takes: photos on disk with their labels, and what could not be used."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from indexing.errors import AnnorError

if TYPE_CHECKING:  # The command line imports this module before it lets NumPy load.
    from annotation.regions.answers import Outline

# Called after every file with how many are done, and the total, which is 0 where it is not known.
Progress = Callable[[int, int], object]
Size = tuple[int, int]

# What one file may say of one photo.
MAX_TAGS = 1000
# Those in which Windows writes the names in a zip, without saying which.
CODE_PAGES = {
    "cp437": "English (US)",
    "cp850": "Western European",
    "cp852": "Central European",
    "cp775": "Baltic",
    "cp866": "Cyrillic",
    "cp737": "Greek",
    "cp857": "Turkish",
    "cp862": "Hebrew",
    "cp720": "Arabic",
    "cp874": "Thai",
    "cp932": "Japanese (Shift-JIS)",
    "cp936": "Simplified Chinese (GBK)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean",
}


def storable(text: str) -> str:
    """For text that a report quotes. No database takes half a surrogate pair, and PostgreSQL takes no NUL."""
    return text.encode(errors="replace").decode().replace("\0", "?")


class FormatError(AnnorError):
    """A file cannot be read, or written, at all."""

    def __str__(self) -> str:
        return storable(super().__str__())


class AmbiguousColumnError(FormatError):
    """Any of the headings in `choices` could be the keywords. Read again with one as `keyword_column`."""

    def __init__(self, message: str, choices: list[str]) -> None:
        super().__init__(message)
        self.choices = [*map(storable, choices)]


@dataclass(frozen=True)
class ReadOptions:
    """With `folder_names`, the folders that a photo lies in are keywords. `keyword_column` is a table's heading.

    `code_page` is that of the names in a zip.
    """

    folder_names: bool = False
    keyword_column: str | None = None
    code_page: str | None = None


@dataclass(frozen=True)
class Skipped:
    file: str
    reason: str

    def __post_init__(self) -> None:
        vars(self).update(file=storable(self.file), reason=storable(self.reason))


@dataclass(frozen=True, slots=True)
class RegionRecord:
    """`where` is its place in the label `file`, and `frame` the width and height that the file gives its photo.

    A writer needs none of those. A `score` marks a suggestion, which writers mark and readers never give.
    Readers hold an outline as its word, its shape in WKB and whether it is a box, which takes less memory.
    """

    held: "Outline | tuple[str, bytes, bool]"
    file: str = ""
    where: str = ""
    frame: Size | None = None
    score: float | None = None

    @property
    def outline(self) -> "Outline":
        if not isinstance(self.held, tuple):
            return self.held
        import shapely

        from annotation.regions.answers import Outline

        word, shape, box = self.held
        return Outline(word, shapely.from_wkb(shape), box)


@dataclass(frozen=True)
class Details:
    """What is said of a photo besides its tags. `taken` is the time on the camera's clock, with no zone."""

    title: str = ""
    caption: str = ""
    identifier: str = ""
    rights: str = ""
    taken: datetime | None = None

    def over(self, other: "Details") -> "Details":
        """These details, with the gaps filled from `other`."""
        return Details(**{name: value or getattr(other, name) for name, value in vars(self).items()})


@dataclass
class PhotoRecord:
    """`name` is the path inside the folder that was read.

    `keywords` are people's yeses and `absent` their noes. `partial` are those keywords that no label file gives:
    they are embedded, from a sidecar or folder names, and so say nothing about other words or photos.
    `said` has, by name, each label file that lists the photo, and the words to which it says yes or no.
    `stated` are those of the `details` that label files give, and not the photo file itself.
    `size` is the upright width and height, where known. `suggestions` are for writers; readers give none.
    """

    path: Path
    name: str
    keywords: list[str] = field(default_factory=list)
    regions: list[RegionRecord] = field(default_factory=list)
    details: Details = Details()
    size: Size | None = None
    absent: list[str] = field(default_factory=list)
    suggestions: dict[str, float] = field(default_factory=dict)
    partial: set[str] = field(default_factory=set)
    said: dict[str, set[str]] = field(default_factory=dict)
    stated: Details = Details()

    @property
    def complete_keywords(self) -> list[str]:
        """The keywords from label files that cover their photos."""
        return [word for word in self.keywords if word not in self.partial]

    @property
    def undrawn(self) -> list[str]:
        """The keywords of which people have drawn no region."""
        drawn = {region.outline.word for region in self.regions if region.score is None}
        return [word for word in self.keywords if word not in drawn]


@dataclass
class Collection:
    """What was found.

    passed_over  the files that are neither photos nor labels
    formats      each label file's name, and the format that it was read as
    shapes       the shapes in the label files that became regions or parts of them, by kind ("box", "polygon")
    unsupported  the shapes that no region can hold, by kind ("line", "point")
    missing      the photos that label files name and the folder lacks; each is in `skipped` too
    folder       the name of the folder that every other name is inside
    """

    photos: list[PhotoRecord] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    formats: dict[str, str] = field(default_factory=dict)
    shapes: Counter[str] = field(default_factory=Counter)
    unsupported: Counter[str] = field(default_factory=Counter)
    missing: list[str] = field(default_factory=list)
    folder: str = ""

    @property
    def words(self) -> list[str]:
        return sorted({word for photo in self.photos for word in photo.keywords})

    @property
    def complete_words(self) -> list[str]:
        """The words for which a photo's silence in its label file means "no"."""
        return sorted({word for photo in self.photos for word in photo.complete_keywords})

    def as_truth(self) -> "Collection":
        """For scoring against: without the partial keywords, unless they are all that there is."""
        if not self.complete_words:
            return self
        photos = [replace(photo, keywords=photo.complete_keywords, partial=set()) for photo in self.photos]
        return replace(self, photos=photos)


@dataclass
class Written:
    """`keywords` and `regions` count people's labels. `losses` are sentences, and `skipped` the photos left out."""

    photos: int = 0
    keywords: int = 0
    regions: int = 0
    suggestions: int = 0
    losses: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
