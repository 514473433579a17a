"""This process's store and taggers, opened on first use."""

import threading
from collections.abc import Collection
from functools import cache

from django.conf import settings

from annotation.methods import DEFAULT_METHOD, open_tagger
from annotation.methods.base import Tagger
from indexing.stores import open_store
from indexing.stores.base import Store

_opening = threading.Lock()


@cache
def store() -> Store:
    return open_store(settings.INDEX_URL)


def tagger(method: str = DEFAULT_METHOD) -> Tagger:
    with _opening:
        return _tagger(method)


def forget(photos: Collection[int]) -> None:
    tagger().remove(photos)


@cache
def _tagger(method: str) -> Tagger:
    return open_tagger(method, store())
