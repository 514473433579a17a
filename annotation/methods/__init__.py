"""The tagging methods: one protocol, and one registry."""

from pkgutil import resolve_name

from annotation.methods.base import Tagger
from indexing.errors import AnnorError
from indexing.stores.base import Store

DEFAULT_METHOD = "auto"
# Name to `module:callable`, which takes a store. Imported on use, so one method never slows another's start.
METHODS = {
    "auto": "annotation.methods.auto.tagger:AutoTagger",
    "annor-l": "annotation.methods.annor.tuned:annor_l",
    "annor-g": "annotation.methods.annor.tuned:annor_g",
    "annor-lg": "annotation.methods.annor.tuned:annor_lg",
    "annor-l-paper": "annotation.methods.annor.paper:annor_l",
    "annor-g-paper": "annotation.methods.annor.paper:annor_g",
    "annor-lg-paper": "annotation.methods.annor.paper:annor_lg",
}


def open_tagger(method: str, store: Store) -> Tagger:
    if method not in METHODS:
        raise AnnorError(f"There is no method {method!r}. Choose one of: {', '.join(METHODS)}.")
    tagger: Tagger = resolve_name(METHODS[method])(store)
    return tagger
