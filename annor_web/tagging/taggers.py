"""This process's store and taggers, opened on first use."""

import threading
from functools import cache, lru_cache
from typing import cast

from django.conf import settings

from annor_web.tagging import generations
from annor_web.tagging.models import Generation
from annotation.methods import DEFAULT_METHOD, open_tagger
from annotation.methods.auto.tagger import AutoTagger
from annotation.methods.base import Tagger
from indexing.stores import generation, open_store
from indexing.stores.base import Store

_opening = threading.Lock()


def store_of(which: Generation) -> generation.Generation:
    return generation.Generation(whole_store(), which.pk)


def tagger(method: str = DEFAULT_METHOD, which: Generation | None = None) -> Tagger:
    """On the serving generation, unless another is named."""
    which = which or generations.serving()
    with _opening:
        opened = _opened(which.pk, which.edition)
        if method not in opened:
            opened[method] = open_tagger(method, store_of(which))
        return opened[method]


def auto(which: Generation | None = None) -> AutoTagger:
    return cast(AutoTagger, tagger("auto", which))


@lru_cache(maxsize=2)  # One generation serves, and one may be building.
def _opened(_generation: int, _edition: int) -> dict[str, Tagger]:
    return {}


@cache
def whole_store() -> Store:
    return open_store(settings.INDEX_URL)
