"""What admins have decided about words' senses, and about their places in the tree."""

from collections.abc import Mapping
from dataclasses import dataclass, field

# As a sense: none of WordNet's. As a parent: the top of the tree.
NOTHING = ""


@dataclass(frozen=True, eq=False)
class Choices:
    """A sense is named like "tiger.n.02". A word's parent is another word."""

    senses: Mapping[str, str] = field(default_factory=dict)
    parents: Mapping[str, str] = field(default_factory=dict)


NO_CHOICES = Choices()
