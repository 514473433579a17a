"""A hierarchy is a mapping from each word to its parent."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter


def cycle_in(parents: Mapping[str, str]) -> list[str]:
    """Words that each lie under the next, of which the last is the first. Empty if there are none."""
    try:
        TopologicalSorter({word: [parent] for word, parent in parents.items()}).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []
