"""The tagging methods: one protocol, and one registry."""

from pkgutil import resolve_name
from typing import NamedTuple

from annotation.methods.base import Tagger
from indexing.errors import AnnorError
from indexing.stores.base import Store

DEFAULT_METHOD = "auto"
# What every photo gets when it arrives.
EMBEDDINGS, KEYPOINTS = "embeddings", "keypoints"


class Method(NamedTuple):
    """`tagger` is a `module:callable` that takes a store. It is imported on use, so it never slows another's start.

    It `reads` one of the two above, or else a `FeatureIndex` of that name, which is filled when it is first used.
    With `captions`, it learns from those as well as from labels.
    """

    tagger: str
    reads: str
    captions: bool = False


METHODS = {
    "auto": Method("auto.tagger:AutoTagger", EMBEDDINGS),
    "annor-l": Method("annor.tuned:annor_l", KEYPOINTS),
    "annor-g": Method("annor.tuned:annor_g", KEYPOINTS),
    "annor-lg": Method("annor.tuned:annor_lg", KEYPOINTS),
    "annor-l-paper": Method("annor.paper:annor_l", KEYPOINTS),
    "annor-g-paper": Method("annor.paper:annor_g", KEYPOINTS),
    "annor-lg-paper": Method("annor.paper:annor_lg", KEYPOINTS),
    "disa": Method("disa.embedded:EmbeddedDisa", EMBEDDINGS, captions=True),
    "disa-words": Method("disa.embedded:words", EMBEDDINGS, captions=True),
    "disa-synsets": Method("disa.embedded:synsets", EMBEDDINGS, captions=True),
    "disa-hypernyms": Method("disa.embedded:hypernyms", EMBEDDINGS, captions=True),
    "disa-mpeg7": Method("disa.mpeg7:Mpeg7Disa", "mpeg7", captions=True),
    "cmrm": Method("cmrm:cmrm", "hexagon_regions"),
    "cmrm-modified": Method("cmrm:cmrm_modified", "hexagon_regions"),
    "jec": Method("jec:jec", "scene"),
    "jec-lasso": Method("jec:jec_lasso", "scene"),
}
ON_DEMAND = sorted({method.reads for method in METHODS.values()} - {EMBEDDINGS, KEYPOINTS})


def open_tagger(method: str, store: Store) -> Tagger:
    if method not in METHODS:
        raise AnnorError(f"There is no method {method!r}. Choose one of: {', '.join(METHODS)}.")
    tagger: Tagger = resolve_name(f"{__name__}.{METHODS[method].tagger}")(store)
    return tagger
