"""Each dataset's shelf in this process's memory, brought up to date before every search."""

import gc
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from django.db.models import Q, QuerySet

from annor_web.labelling import regions
from annor_web.library import access, changes, labels
from annor_web.library.models import Dataset, Origin, Photo
from annor_web.library.senses import choices_for
from annor_web.library.vocabulary import rules
from annor_web.tagging.drawings import any_drawings
from annor_web.tagging.generations import serving
from annor_web.tagging.knowledge import current_labels
from annor_web.tagging.parts import EMBEDDINGS
from annor_web.tagging.taggers import auto, store_of
from annotation.methods.auto.embeddings import Embeddings
from annotation.methods.auto.neighbourhood import profile
from annotation.methods.auto.tagger import AutoTagger
from annotation.search.guesses import Guesser
from annotation.search.layouts import Layouts
from annotation.search.searcher import Searcher
from annotation.search.shelf import Entry, Match, Shelf
from indexing.batches import batches
from indexing.errors import OutageError
from indexing.patch_index import PatchIndex
from indexing.stores import open_store

_MATCHES = {origin.value: Match[origin.name] for origin in Origin}
# A shelf is read afresh once it has this many rows of photos that have changed or gone, and more than of others.
_WORN = 10_000
_WORDS_A_STEP = 10


@dataclass
class _Kept:
    shelf: Shelf
    embeddings: Embeddings
    revision: int = 0


_lock = threading.Lock()
_kept: dict[int, _Kept] = {}


@contextmanager
def searcher_for(learner: int | None, dataset: Dataset | None = None) -> Iterator[Searcher]:
    """Over one dataset, or over all that the learner owns or shares. Nothing changes until the block ends."""
    with _lock:
        generation, words = serving(), rules(learner)
        method = auto(generation)
        try:
            method.embeddings.of_photos([0])
        except OutageError:
            method = _without_index()
        datasets = list(access.own_and_shared(learner).defer("exhaustive").order_by("pk"))
        shelves = {each.pk: _catch_up(each, method.embeddings) for each in datasets}
        searched = [shelf for pk, shelf in shelves.items() if dataset is None or pk == dataset.pk]
        with current_labels(learner) as known:
            guesser = Guesser(method, known, [shelves[each.pk] for each in datasets if each.teaches])
            choices, layouts = choices_for(learner), Layouts(any_drawings, PatchIndex(store_of(generation)))
            guessing = EMBEDDINGS.ready() and method is not _without_index()
            yield Searcher(searched, guesser, words.aliases, words.hidden, guessing, choices, layouts)


def warm_up() -> None:
    """Read the shared datasets now, so that the first search does not wait for that. Others get in between steps."""
    with searcher_for(None) as searcher:
        searcher.interpret("animal")  # Loads WordNet, and notes which words go together.
        method, words = searcher.guesser.tagger, sorted({w for each in searcher.guesser.labels for w in each.present})
    with searcher_for(None) as searcher:
        for shelf in searcher.shelves:
            shelf.spread()
    for some in batches(words, _WORDS_A_STEP):
        with current_labels(None) as known:
            profile(method.sources(known), some, None)
    if searcher.guessing:
        method.meanings(words)
    gc.freeze()  # Or every full collection would walk all those labels, during someone's search.


@cache
def _without_index() -> AutoTagger:
    """Has no embeddings. While the index is down, shelves are filled from it, and so from the records alone."""
    return AutoTagger(open_store("sqlite://"))


def _catch_up(dataset: Dataset, embeddings: Embeddings) -> Shelf:
    kept = _kept.get(dataset.pk)
    if kept and kept.embeddings is embeddings and kept.revision == dataset.revision:
        return kept.shelf
    if not kept or not kept.revision or len(kept.shelf) > 2 * kept.shelf.alive.rows.sum() + _WORN:
        kept = _Kept(Shelf(embeddings), embeddings)
    for gone in {dataset.pk} | _kept.keys() - set(Dataset.objects.values_list("pk", flat=True)):
        _kept.pop(gone, None)  # Its own too, so that a failure below leaves nothing half done.
    if kept.embeddings is not embeddings:  # Each generation of the index has its own.
        kept.shelf.use(embeddings)
        kept.embeddings = embeddings

    left, changed = changes.since(dataset, kept.revision)
    entries: Iterable[Entry] = _entries(changed)
    if kept.revision:
        entries = list(entries)
        kept.shelf.remove([*left, *(entry.photo for entry in entries)])
    kept.shelf.add(entries)
    kept.shelf.exhaustive, kept.revision = frozenset(dataset.exhaustive), dataset.revision
    kept.shelf.private = dataset.owner_id is not None
    _kept[dataset.pk] = kept
    return kept.shelf


def _entries(photos: QuerySet[Photo]) -> Iterator[Entry]:
    answers: dict[int, dict[str, Match]] = defaultdict(dict)
    said = labels.in_force().filter(photo__in=photos).values_list("photo", "word", "present", "origin")
    for photo, word, present, origin in said.iterator():
        answers[photo][word] = _MATCHES[origin] if present else Match.REJECTED
    drawn = regions.in_force().filter(photo__in=photos).values_list("photo", "word").distinct()
    outlined = {photo for photo, word in drawn if answers[photo].get(word) != Match.REJECTED}
    # Few photos have other names, and decoding every empty list would take most of the time.
    renamed = dict(photos.filter(~Q(other_names=[])).values_list("pk", "other_names"))
    rows = photos.order_by("pk").values_list(
        "pk", "name", "covered", "taken", "title", "caption", "identifier", "rights"
    )
    for photo, name, covered, taken, *captions in rows.iterator():
        names = [name, *renamed.get(photo, ())]
        yield Entry(photo, names, captions, answers.get(photo, {}), covered, taken, photo in outlined)
