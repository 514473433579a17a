"""A stored photo's tags. Suggestions are worked out when asked for, so they always reflect every label."""

from dataclasses import dataclass, field
from datetime import datetime

from annor_web.accounts.models import User
from annor_web.library.labels import standing
from annor_web.library.models import Label, Photo, Status
from annor_web.tagging.knowledge import current_labels
from annor_web.tagging.taggers import tagger
from annotation.methods.base import Evidence, Suggestion
from indexing.errors import AnnorError

# How many doubtful suggestions to offer, and the least score worth a person's time.
MAYBE, WORTH_ASKING = 5, 0.2


@dataclass(frozen=True)
class Tag:
    tag: str
    score: float
    origin: str = "suggestion"
    author: str | None = None
    time: datetime | None = None
    evidence: tuple[Evidence, ...] = ()


@dataclass
class PhotoTags:
    tags: list[Tag]
    rejected: list[Tag]
    maybe: list[Tag] = field(default_factory=list)
    error: str = ""


def tags_of(photo: Photo, viewer: User) -> PhotoTags:
    labels = standing(photo)
    found = PhotoTags(
        tags=[_answered(label) for label in labels.values() if label.present],
        rejected=[_answered(label) for label in labels.values() if not label.present],
        error=photo.error if photo.status == Status.FAILED else "",
    )
    if photo.status == Status.READY:
        settled = {*labels, *(photo.dataset.exhaustive if photo.covered else ())}
        try:
            confident, best = _suggest(photo, viewer, len(labels) + 4 * MAYBE)
        except AnnorError as error:  # People's tags are still worth showing.
            found.error = str(error)
        else:
            found.tags += [_suggested(each) for each in confident if each.tag not in settled]
            # A complete dataset's silence counts as "no", but a likely tag that it missed is worth asking about.
            shown = {*labels, *(each.tag for each in found.tags)}
            doubtful = (each for each in best if each.score >= WORTH_ASKING and each.tag not in shown)
            found.maybe = [_suggested(each) for each in doubtful][:MAYBE]
    return found


def _suggest(photo: Photo, viewer: User, top: int) -> tuple[list[Suggestion], list[Suggestion]]:
    # An admin who opens a member's photo sees what that member sees.
    with current_labels(photo.dataset.owner_id or viewer.pk) as labels:
        return tagger().suggest(photo.pk, labels), tagger().suggest(photo.pk, labels, top=top)


def _answered(label: Label) -> Tag:
    author = label.author.name if label.author else None
    return Tag(label.word, float(label.present), label.get_origin_display(), author, label.created)


def _suggested(suggestion: Suggestion) -> Tag:
    return Tag(suggestion.tag, suggestion.score, evidence=suggestion.evidence)
