"""What one person says about one photo, and how alike two such answers are."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

from annotation.lexicon.words import BadWordError, clean_word
from annotation.regions import geometry
from annotation.regions.geometry import BadGeometryError, Shape

MAX_REGIONS = 500
MAX_VERTICES = 30_000


class Made(StrEnum):
    """By hand; with the network's help, or from a proposal that was then changed; or a proposal left as it was."""

    DRAWN = "drawn"
    ASSISTED = "assisted"
    ACCEPTED = "accepted"


@dataclass(frozen=True)
class Outline:
    """One object. `box` says that it was drawn as a box, so its edge is not the object's edge.

    `made` is one of `Made`, or empty for a region from a file.
    """

    word: str
    shape: Shape
    box: bool = False
    made: str = field(default="", compare=False)

    def to_json(self) -> dict[str, Any]:
        return {"tag": self.word, "geometry": geometry.to_geojson(self.shape), "box": self.box, "made": self.made}

    @classmethod
    def from_json(cls, region: Mapping[str, Any]) -> "Outline":
        return cls(region["tag"], geometry.from_geojson(region["geometry"]), region["box"], region.get("made", ""))


@dataclass(frozen=True)
class Answer:
    """A word that is neither outlined nor `absent` is unanswered."""

    outlines: Sequence[Outline] = ()
    absent: frozenset[str] = field(default_factory=frozenset)

    @cached_property
    def layers(self) -> dict[str, list[Outline]]:
        layers: dict[str, list[Outline]] = {}
        for outline in self.outlines:
            layers.setdefault(outline.word, []).append(outline)
        return layers

    @cached_property
    def areas(self) -> dict[str, Shape]:
        return {word: geometry.union(each.shape for each in layer) for word, layer in self.layers.items()}

    @property
    def words(self) -> set[str]:
        return {*self.layers, *self.absent}


def read_answer(regions: Sequence[Mapping[str, Any]], absent: Iterable[str], width: int, height: int) -> Answer:
    """Check and repair `{tag, geometry, box?, made?}` regions. A refusal starts with “Region N”, counted from 1."""
    if len(regions) > MAX_REGIONS:
        raise BadGeometryError(f"A photo takes at most {MAX_REGIONS} regions at a time.")
    drawn = []
    for number, region in enumerate(regions, 1):
        with _naming(number, region["tag"]):
            word, shape = clean_word(region["tag"]), geometry.read(region["geometry"])
        drawn.append(Outline(word, shape, bool(region.get("box")), region.get("made", Made.DRAWN.value)))
    # The whole is measured before any part is repaired, which is what takes the time.
    if geometry.count_vertices([each.shape for each in drawn]) > MAX_VERTICES:
        raise BadGeometryError(f"A photo's regions have at most {MAX_VERTICES:,} points in all.")
    geometry.check_crossings([[each.shape for each in layer] for layer in Answer(drawn).layers.values()])

    outlines = []
    for number, each in enumerate(drawn, 1):
        with _naming(number, each.word):
            shape = geometry.fit(geometry.repair(each.shape), width, height)
        outlines.append(Outline(each.word, shape, each.box and geometry.is_box(shape), each.made))
    answer = Answer(outlines, frozenset(map(clean_word, absent)))
    if both := answer.absent & answer.layers.keys():
        raise BadWordError(f"“{min(both)}” is both outlined and marked as not visible.")
    return answer


@contextmanager
def _naming(number: int, word: str) -> Iterator[None]:
    try:
        yield
    except (BadGeometryError, BadWordError) as error:
        raise type(error)(f"Region {number} (“{word[:100]}”): {error}") from None


def likeness(one: Answer, other: Answer, words: Iterable[str]) -> float:
    """The mean IoU, word by word, from 0 to 1.

    Words that neither outlined are left out, or with a long list "nothing is visible" would score well.
    """
    scores = [
        geometry.iou(one.areas[word], other.areas[word]) if word in one.areas and word in other.areas else 0.0
        for word in sorted(words)
        if word in one.areas or word in other.areas
    ]
    return sum(scores) / len(scores) if scores else 1.0
