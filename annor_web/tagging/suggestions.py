"""A stored photo's tags. Suggestions are worked out when asked for, so they always reflect every label."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

from annor_web.accounts.models import User
from annor_web.library.labels import standing
from annor_web.library.models import Label, Photo, Status
from annor_web.tagging.knowledge import current_labels, public_words
from annor_web.tagging.readiness import WAITING, get_ready
from annor_web.tagging.wording import choices, suggest
from annotation.labels import LabelSet
from annotation.methods import METHODS
from annotation.methods.auto.choice import WORTH_ASKING
from annotation.methods.base import Evidence, Suggestion
from indexing.errors import AnnorError, OutageError
from indexing.geometry import Geometry

# How many doubtful suggestions to offer.
MAYBE = 5

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Tag:
    tag: str
    score: float
    origin: str = "suggestion"
    author: str | None = None
    time: datetime | None = None
    evidence: tuple[Evidence, ...] = ()
    geometry: Geometry | None = None


@dataclass
class PhotoTags:
    method: str
    tags: list[Tag]
    rejected: list[Tag]
    maybe: list[Tag] = field(default_factory=list)
    error: str = ""
    notice: str = ""
    pending: bool = False


def tags_of(photo: Photo, viewer: User, method: str) -> PhotoTags:
    labels = standing(photo)
    found = PhotoTags(
        method,
        tags=[_answered(label) for label in labels.values() if label.present],
        rejected=[_answered(label) for label in labels.values() if not label.present],
        error=photo.error if photo.status == Status.FAILED else "",
    )

    def ask(known: Sequence[LabelSet]) -> tuple[list[Suggestion], list[Suggestion]]:
        choose = choices(photo.pk, known, method)
        confident = choose(None)
        return confident, choose(len(labels) + len(confident) + 2 * MAYBE)

    confident, best = _when_ready(ask, photo, viewer, found) or ([], [])
    if photo.dataset.owner_id is None:
        # Answering a suggestion on a shared photo shows its word to everyone, so private words are not offered.
        public = public_words(METHODS[method].captions)
        confident, best = ([each for each in some if each.tag in public] for some in (confident, best))
    settled = {*labels, *photo.exhaustive}
    found.tags += [_suggested(each, photo) for each in confident if each.tag not in settled]
    # A complete dataset's silence counts as "no", but a likely tag that it missed is worth asking about.
    shown = {*labels, *(each.tag for each in found.tags)}
    doubtful = [each for each in best if each.score >= WORTH_ASKING and each.tag not in shown]
    found.maybe = [_suggested(each, photo) for each in doubtful[:MAYBE]]
    return found


def best_tags(photo: Photo, viewer: User, method: str, top: int) -> PhotoTags:
    """The method's own view, as if nobody had tagged the photo."""
    found = PhotoTags(method, [], [], error=photo.error if photo.status == Status.FAILED else "")
    best = _when_ready(lambda known: suggest(photo.pk, known, method, top), photo, viewer, found)
    found.tags = [_suggested(each, photo) for each in best or ()]
    return found


def learner_for(photo: Photo, viewer: User) -> int:
    """Whose photos and labels bear on this photo. An admin who opens a member's sees what that member sees."""
    return photo.dataset.owner_id or viewer.pk


def _when_ready(
    ask: Callable[[Sequence[LabelSet]], Answer], photo: Photo, viewer: User, found: PhotoTags
) -> Answer | None:
    """If the method cannot answer, or not in full, `found` is told why."""
    learner = learner_for(photo, viewer)
    try:
        ready = get_ready(found.method, photo, learner)
        found.notice, found.pending = ready.notice, ready.pending
        if ready.can_answer:
            with current_labels(learner) as known:
                return ask(known)
    except OutageError:  # People's tags are still worth showing.
        found.notice = WAITING
    except AnnorError as error:
        found.error = "" if found.pending else str(error)  # Too few examples may be only those that are in so far.
    return None


def _answered(label: Label) -> Tag:
    author = label.author.name if label.author else None
    return Tag(label.word, float(label.present), label.get_origin_display(), author, label.created)


def _suggested(suggestion: Suggestion, photo: Photo) -> Tag:
    found = suggestion.in_pixels(photo.width, photo.height)
    return Tag(found.tag, found.score, evidence=found.evidence, geometry=found.geometry)
