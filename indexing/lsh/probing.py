"""Reading a fixed number of permitted entries around each key."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain

from indexing.stores.base import Store

# Given a batch of ids, the ones among them that the asker may see.
Allowed = Callable[[Collection[int]], Iterable[int]]


def everything(ids: Collection[int]) -> Iterable[int]:
    return ids


def probe(store: Store, table: str, keys: Sequence[int], reach: int, allowed: Allowed) -> list[list[int]]:
    """For each key, the ids of the `reach` nearest permitted entries on either side of it in its bucket.

    Other entries use up none of the reach, so the answer is the same as if they were not there. Where they
    crowd a key, it is read again more widely: one round trip for each fourfold dilution.
    """
    found: list[list[int]] = [[] for _ in keys]
    seen: set[int] = set()
    permitted: set[int] = set()
    waiting, limit = list(range(len(keys))), reach + reach // 4 + 1
    while waiting:
        answers = store.around(table, [keys[index] for index in waiting], limit)
        if unseen := set(chain.from_iterable(chain.from_iterable(answers))) - seen:
            permitted.update(allowed(unseen))
            seen |= unseen
        crowded = []
        for index, sides in zip(waiting, answers, strict=True):
            kept = [[owner for owner in side if owner in permitted][:reach] for side in sides]
            found[index] = kept[0] + kept[1]
            if any(len(side) == limit and len(mine) < reach for side, mine in zip(sides, kept, strict=True)):
                crowded.append(index)
        waiting, limit = crowded, limit * 4
    return found
