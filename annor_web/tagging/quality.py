"""How well `auto` knows the owner's words: labelled photos are held out, a fold at a time, and tagged by the rest."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from annor_web.accounts.models import User
from annor_web.jobs import queue
from annor_web.jobs.handlers import Handler
from annor_web.jobs.models import Job
from annor_web.jobs.progress import report
from annor_web.library import access, labels, vocabulary
from annor_web.library.models import Photo, Status
from annor_web.tagging.files import warm_up
from annor_web.tagging.models import Measurement
from annor_web.tagging.parts import EMBEDDINGS
from annor_web.tagging.taggers import tagger
from annotation.evaluation.partial import word_qualities
from annotation.labels import LabelSet
from annotation.methods.auto.choice import CONFIDENT
from indexing.errors import AnnorError, NotIndexedError

FOLDS = 5
# The bounds on a huge library: photos sampled, photos held out, words, and seconds of processor time.
MOST_PHOTOS, MOST_TESTED, MOST_WORDS, MOST_SECONDS = 25_000, 2000, 500, 120
MIN_PHOTOS = 10


@transaction.atomic
def request_measurement(user: User) -> Job:
    return queue.enqueue("quality", user.pk, queue.BULK)


class Measure(Handler):
    """Its subject is the user whose own and shared labels are measured."""

    title = "Measure tagging quality"

    def ready(self) -> bool:
        return EMBEDDINGS.ready()

    def run(self, job: Job) -> None:
        found = measure(job.subject, partial(report, job))
        Measurement.objects.update_or_create(user_id=job.subject, defaults={"report": found})


def measure(user_id: int | None, progress: Callable[[int, int, str], object] = lambda *_: None) -> dict[str, Any]:
    sets, folds = _sample(user_id)
    examples = sum((each.present for each in sets), Counter[str]())
    hidden = vocabulary.rules().hidden
    words = [word for word, _ in examples.most_common() if word not in hidden][:MOST_WORDS]
    if len(folds) < MIN_PHOTOS or not words:
        raise AnnorError(f"It takes at least {MIN_PHOTOS} tagged photos, in datasets that teach, to measure anything.")
    for start in range(0, len(words), 10):
        progress(start, len(words), "words")
        warm_up(words[start : start + 10])

    rows, began = [], time.thread_time()
    for done, (photo, known, rest) in enumerate(_held_out(sets, folds)):
        if done == MOST_TESTED or time.thread_time() - began > MOST_SECONDS:
            break
        if not done % 10:
            paused = time.thread_time()  # The jobs that this gives way to are not its time.
            progress(done, min(len(folds), MOST_TESTED), "photos")
            began += time.thread_time() - paused
        try:
            score = {each.tag: each.score for each in tagger().suggest(photo, rest, top=len(words), vocabulary=words)}
        except NotIndexedError:
            continue
        rows.append(np.array([(score.get(w, 0), known.get(w) is True, known.get(w) is False) for w in words]).T)
    if not rows:
        raise AnnorError("The labelled photos are missing from the index. Reindex, and try again.")

    scores, yes, no = np.stack(rows, axis=1)
    by_word = [asdict(each) for each in word_qualities(words, scores, yes > 0, no > 0, CONFIDENT)]
    means = {
        name: [w[name] for w in by_word if w[name] is not None] for name in ("precision", "recall", "average_precision")
    }
    return {
        "photos": len(folds),
        "sampled": len(folds) == MOST_PHOTOS,
        "tested": len(rows),
        **{name: fmean(values) if values else None for name, values in means.items()},
        "without_refusals": sum(not each["refused"] for each in by_word),
        "words": [each | {"examples": examples[each["word"]]} for each in by_word],
    }


def _sample(user_id: int | None) -> tuple[list[LabelSet], dict[int, int]]:
    """The labels of each dataset, and each photo's fold.

    Both go by the hash of the file, which is as good as random, the same at each run, and keeps twins together.
    """
    datasets = {dataset.pk: dataset for dataset in access.teaching_datasets(user_id)}
    labelled = Q(covered=True) | Exists(labels.in_force().filter(photo=OuterRef("pk")))
    rows: list[tuple[str, int, int, bool]] = []
    for pk in datasets:  # An index has each dataset's photos in this order.
        photos = Photo.objects.filter(labelled, dataset=pk).exclude(~Q(status=Status.READY)).order_by("sha256")
        rows += photos.values_list("sha256", "pk", "dataset", "covered")[:MOST_PHOTOS]
    rows = sorted(rows)[:MOST_PHOTOS]

    answers: dict[int, dict[str, bool]] = {pk: {} for _, pk, _, _ in rows}
    for photo, word, present in labels.in_force().filter(photo__in=answers).values_list("photo", "word", "present"):
        answers[photo][word] = present
    sets = {pk: LabelSet() for pk in datasets}
    for _, pk, dataset, covered in rows:
        sets[dataset].set(pk, answers[pk], covered)
    for pk, each in sets.items():
        each.exhaustive = frozenset(datasets[pk].exhaustive)
    return list(sets.values()), {pk: int(sha256[-8:], 16) % FOLDS for sha256, pk, _, _ in rows}


def _held_out(sets: list[LabelSet], folds: dict[int, int]) -> Iterator[tuple[int, dict[str, bool], list[LabelSet]]]:
    """Each photo, what is known of it, and the labels without its fold's."""
    home = {photo: each for each in sets for photo in each.answers}
    for fold in range(FOLDS):
        rest = [LabelSet() for _ in sets]
        for whole, part in zip(sets, rest, strict=True):
            part.exhaustive = whole.exhaustive
            for photo, answers in whole.answers.items():
                if folds[photo] != fold:
                    part.set(photo, answers, photo in whole.covered)
        yield from (
            (photo, home[photo].known(photo), rest) for photo in folds if folds[photo] == fold and photo in home
        )
