"""What a search reads to tell where things are."""

from dataclasses import dataclass, field

from annotation.labels import Drawings
from indexing.patch_index import PatchIndex


@dataclass(frozen=True)
class Layouts:
    """People's regions, and DINOv2's patches. `lacking` gathers the photos that `index` was asked for in vain."""

    drawings: Drawings
    index: PatchIndex
    lacking: list[int] = field(default_factory=list)
