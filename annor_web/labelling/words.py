"""Which words a worker is asked about, and how unsure the tagger is of a photo."""

from collections.abc import Iterable
from contextlib import suppress

from annor_web.labelling.models import Campaign, Task
from annor_web.library import labels, vocabulary
from annor_web.tagging.knowledge import current_labels
from annor_web.tagging.wording import suggest
from annotation.methods.base import Suggestion
from indexing.errors import NotIndexedError, OutageError

MAX_WORDS = 100
SUGGESTIONS = 5


def known_words(campaign: Campaign, task: Task) -> list[str] | None:
    """None if the tagger must be asked, as it also is for a photo that has no words of its own."""
    if campaign.word_source == Campaign.Source.FIXED:
        return list(campaign.words)
    if campaign.word_source == Campaign.Source.OWN:
        answers = dict(labels.in_force().filter(photo=task.photo_id).values_list("word", "present"))
        if own := [word for word, present in answers.items() if present]:
            return respelled(campaign, own[:MAX_WORDS])
    return None if task.suggested is None else respelled(campaign, task.suggested)


def suggested_words(campaign: Campaign, task: Task) -> list[str]:
    """Slow, so not for a transaction. Empty while the photo is still waiting for the tagger, or the index is down."""
    with suppress(OutageError):
        if found := [each.tag for each in _suggest(campaign, task)]:
            Task.objects.filter(pk=task.pk, suggested__isnull=True).update(suggested=found)
            task.refresh_from_db(fields=["suggested"])
    return respelled(campaign, task.suggested or [])


def sureness(campaign: Campaign, task: Task) -> float:
    """From 0, if the tagger's best words are all coin tosses, to 1."""
    scores = [each.score for each in _suggest(campaign, task)]
    return sum(abs(2 * score - 1) for score in scores) / len(scores) if scores else 0.0


def respelled(campaign: Campaign, words: Iterable[str]) -> list[str]:
    return vocabulary.respelled(words, campaign.renamed)


def _suggest(campaign: Campaign, task: Task) -> list[Suggestion]:
    if task.photo is None:
        return []
    fixed = campaign.words if campaign.word_source == Campaign.Source.FIXED else None
    with current_labels(task.photo.dataset.owner_id) as known:
        try:
            return suggest(task.photo.pk, known, top=SUGGESTIONS, vocabulary=fixed)
        except NotIndexedError:
            return []
