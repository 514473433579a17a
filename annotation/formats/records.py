"""What every reader gives: photos on disk with their labels, and what could not be used."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from indexing.errors import AnnorError

if TYPE_CHECKING:  # The command line imports this module before it lets NumPy load.
    from annotation.regions.answers import Outline


class FormatError(AnnorError):
    """A label file cannot be read at all."""


@dataclass(frozen=True)
class Skipped:
    file: str
    reason: str


@dataclass(frozen=True)
class RegionRecord:
    """`where` is its place in the label `file`, and `frame` the width and height that the file gives its photo."""

    outline: "Outline"
    file: Path
    where: str
    frame: tuple[int, int] | None = None


@dataclass(frozen=True)
class Details:
    """What is said of a photo besides its tags. `taken` is the time on the camera's clock, with no zone."""

    title: str = ""
    caption: str = ""
    identifier: str = ""
    rights: str = ""
    taken: datetime | None = None


@dataclass
class PhotoRecord:
    """`name` is the path inside the folder that was read, and `table` the keyword table that lists it."""

    path: Path
    name: str
    keywords: list[str] = field(default_factory=list)
    regions: list[RegionRecord] = field(default_factory=list)
    table: Path | None = None
    details: Details = Details()


@dataclass
class Collection:
    """`passed_over` names the files that are neither photos nor labels."""

    photos: list[PhotoRecord] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)

    @property
    def words(self) -> list[str]:
        return sorted({word for photo in self.photos for word in photo.keywords})
