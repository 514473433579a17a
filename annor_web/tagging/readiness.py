"""Having ready what a method needs for a stored photo, for someone who is waiting."""

import threading
from dataclasses import dataclass

from annor_web.jobs.overview import is_stalled
from annor_web.library.access import teaching_datasets
from annor_web.library.models import Photo
from annor_web.tagging.extras import Extra, examples, extra_of, unmeasured
from annor_web.tagging.knowledge import current_labels
from annor_web.tagging.parts import EMBEDDINGS, incompleteness, part_of
from annor_web.tagging.sightings import prepare_for
from annor_web.tagging.taggers import auto
from annotation.methods import DEFAULT_METHOD

WAITING = "Tagging is waiting for a server that is down. You can go on adding tags."

_reading = threading.Lock()


@dataclass(frozen=True)
class Readiness:
    """While `pending`, asking again will give a better answer."""

    can_answer: bool
    pending: bool = False
    notice: str = ""


def get_ready(method: str, photo: Photo, learner: int) -> Readiness:
    if extra := extra_of(method):
        return _request(extra, photo, method, learner)
    part = part_of(method) or EMBEDDINGS
    if part.has(photo):
        notice = ""
        if method == DEFAULT_METHOD:
            _read_new_words(learner)
            notice = prepare_for(photo, learner)
        return Readiness(True, notice=notice or incompleteness(part, teaching_datasets(learner), labelled=True))
    if is_stalled(part.kind):
        return Readiness(False, True, WAITING)
    if part is EMBEDDINGS:  # Its status says why.
        return Readiness(False, pending=not photo.error)
    return Readiness(False, True, "This photo’s keypoints and tiles are not in the index yet.")


def _read_new_words(learner: int) -> None:
    """The network takes a tenth of a second over each, so the labels are not held meanwhile."""
    meanings = auto().meanings
    with current_labels(learner) as labels:
        new = {word for each in labels for word in each.present if word not in meanings}
    if new:
        with _reading:  # The cards of an upload all ask at once, and would each read the same words.
            meanings(sorted(new))


def _request(extra: Extra, photo: Photo, method: str, learner: int) -> Readiness:
    coming, failure = extra.request([photo.pk, *unmeasured(method, learner)])
    can_answer = not extra.index().lacking([photo.pk])
    if coming:
        wanted = examples(method, learner) | {photo.pk}
        done = f"{len(wanted) - coming:,} of {len(wanted):,}"
        enough = can_answer and 2 * coming <= len(wanted)  # From the first few, it would be sure of nonsense.
        return Readiness(enough, True, f"Measuring photos for this method, which happens once: {done} so far.")
    subject = "Some photos teach this method nothing." if can_answer else "This photo could not be measured."
    return Readiness(can_answer, notice=failure and f"{subject} {failure}")
