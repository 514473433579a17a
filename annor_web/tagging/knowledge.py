"""Each dataset's labels in this process's memory, brought up to date before every answer."""

import sys
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from annor_web.library import changes
from annor_web.library.access import own_and_shared, teaching_datasets
from annor_web.library.labels import in_force
from annor_web.library.models import Dataset
from annor_web.library.senses import choices_for
from annor_web.library.vocabulary import rules
from annor_web.tagging.captions import Captions
from annor_web.tagging.drawings import drawings, outlined_words
from annotation.labels import LabelSet, with_captions
from annotation.lexicon.starter import starter_words

_lock = threading.Lock()
# By dataset: the revision last seen, and its labels as of then.
_seen: dict[int, tuple[int, LabelSet]] = {}


@contextmanager
def current_labels(user_id: int | None, teaching: bool = True) -> Iterator[list[LabelSet]]:
    """The labels that teach a user, or all their own and shared. No other thread changes them until the block ends."""
    datasets = teaching_datasets(user_id) if teaching else own_and_shared(user_id)
    with _lock:
        yield [_catch_up(dataset) for dataset in datasets.filter(revision__gt=0).defer("exhaustive").order_by("pk")]


def public_words(captions: bool = False) -> set[str]:
    """Those that give nothing away: starter words, the site's renamings, and shared labels and `captions`."""
    with current_labels(None) as shared:
        return set(starter_words()).union(
            rules().aliases.values(), *(labels.answered for labels in (with_captions(shared) if captions else shared))
        )


def _catch_up(dataset: Dataset) -> LabelSet:
    revision, labels = _seen.get(dataset.pk, (0, LabelSet(partial(drawings, dataset.pk))))
    if revision == dataset.revision:
        return labels

    left, changed = changes.since(dataset, revision)
    covered = set(changed.filter(covered=True).values_list("pk", flat=True))
    answers: dict[int, dict[str, bool]] = defaultdict(dict)
    for photo, word, present in in_force().filter(photo__in=changed).values_list("photo", "word", "present"):
        answers[photo][sys.intern(word)] = present
    outlined = outlined_words(changed)
    known = labels.answers.keys() & {*left, *changed.values_list("pk", flat=True)} if revision else ()
    for photo in sorted({*known, *covered, *answers}):
        labels.set(photo, answers[photo], photo in covered, outlined.get(photo))
    labels.exhaustive = frozenset(dataset.exhaustive)
    labels.choices = partial(choices_for, dataset.owner_id)
    labels.captions = captions = labels.captions if isinstance(labels.captions, Captions) else Captions(dataset)
    captions.dataset = dataset

    for gone in _seen.keys() - set(Dataset.objects.values_list("pk", flat=True)):
        del _seen[gone]
    _seen[dataset.pk] = dataset.revision, labels
    return labels
