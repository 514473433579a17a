"""The protocol that every tagging method follows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from PIL import Image

from annotation.labels import LabelSet
from indexing.geometry import Geometry, to_pixels


@dataclass(frozen=True)
class Evidence:
    """A labelled photo behind a suggestion: one that has the word if `present`, else one that was refused it."""

    photo: int
    weight: float
    present: bool = True


@dataclass(frozen=True)
class Suggestion:
    """`geometry` is the part of the photo that the tag came from, in shares of its width and height."""

    tag: str
    score: float
    evidence: tuple[Evidence, ...] = ()
    geometry: Geometry | None = field(default=None, hash=False)

    def in_pixels(self, width: int, height: int) -> "Suggestion":
        return replace(self, geometry=to_pixels(self.geometry, width, height)) if self.geometry else self


class Tagger(Protocol):
    """Made from a store, which holds its features. Labels come with each question and are never stored.

    Images are `indexing.photos.decode.decode(...).image`. Calls may come from several threads.
    """

    def add(self, images: Mapping[int, Image.Image]) -> None:
        """Index photos by id. Repeating it changes nothing."""

    def remove(self, photos: Collection[int]) -> None:
        """Take photos out of the index."""

    def indexed(self) -> set[int]:
        """The ids of the photos in the index."""

    def suggest(
        self,
        photo: Image.Image | int,
        labels: Sequence[LabelSet],
        *,
        top: int | None = None,
        vocabulary: Sequence[str] | None = None,
    ) -> list[Suggestion]:
        """Tags for an image, or for an indexed photo, which is then never its own evidence. Best first.

        The answer depends on `labels` and their photos alone, whatever else the index holds. It has the tags
        that the method is confident of, or the `top` best, chosen from `vocabulary` if that is given.
        """
