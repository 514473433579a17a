"""What a search reads to tell where things are."""

from dataclasses import dataclass, field

from annotation.labels import Drawings
from indexing.feature_index import FeatureIndex


@dataclass(frozen=True)
class Layouts:
    """People's regions, and CMRM's. `lacking` gathers the photos that were wanted from `index`, and are not in it."""

    drawings: Drawings
    index: FeatureIndex
    lacking: list[int] = field(default_factory=list)
