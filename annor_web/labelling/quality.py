"""How good each worker is: accuracy on gold photos, and agreement with the others elsewhere."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from django.db.models import Avg, Count, Sum

from annor_web.labelling import leases, regions, words
from annor_web.labelling.models import Assignment, Campaign, Participant, Submission, Task
from annor_web.library import labels
from annor_web.library.models import Photo
from annotation.regions.answers import Answer, Outline, likeness
from annotation.regions.consensus import reliability

# Nobody is paused for one bad photo.
MIN_GOLDS = 3


def answer_of(campaign: Campaign, submission: Submission) -> Answer:
    return _respelled(campaign, Answer([*map(Outline.from_json, submission.regions)], frozenset(submission.absent)))


def truth(photo: Photo) -> Answer:
    """What is known of a gold photo: its imported or approved regions, and the words that it does not have."""
    known = set(regions.gold().filter(photo=photo).values_list("pk", flat=True))
    outlines = [row.outline for row in regions.standing(photo) if row.pk in known]
    answers = dict.fromkeys(photo.exhaustive, False)
    answers |= {word: label.present for word, label in labels.standing(photo).items()}
    return Answer(outlines, frozenset(word for word, present in answers.items() if not present))


def accuracy(campaign: Campaign, task: Task, asked: Iterable[str], answer: Answer) -> float | None:
    """None if nothing is known about the words that were asked."""
    if task.photo is None:
        return None
    known, answer = _respelled(campaign, truth(task.photo)), _respelled(campaign, answer)
    scored = known.words.intersection(words.respelled(campaign, asked))
    # A careful outline should not lose marks against a box.
    boxed = {word for word, layer in known.layers.items() if all(each.box for each in layer)}
    outlines = [replace(each, shape=each.shape.envelope) if each.word in boxed else each for each in answer.outlines]
    return likeness(Answer(outlines), known, scored) if scored else None


def reliabilities(participants: Collection[int]) -> dict[int, float]:
    rows = (
        Assignment.objects.filter(participant__in=participants, state=Assignment.State.SUBMITTED)
        .values_list("participant")
        .annotate(
            accuracies=Sum("accuracy", default=0),
            golds=Count("accuracy"),
            agreements=Sum("agreement", default=0),
            compared=Count("agreement"),
        )
    )
    return dict.fromkeys(participants, reliability(0, 0, 0, 0)) | {pk: reliability(*sums) for pk, *sums in rows}


def screen(participant: Participant) -> None:
    """Pause a worker whose accuracy is below the campaign's minimum."""
    least = participant.campaign.min_accuracy
    if least is None or participant.vouched:
        return
    scores = participant.assignments.aggregate(mean=Avg("accuracy"), count=Count("accuracy"))
    if scores["count"] >= MIN_GOLDS and scores["mean"] < least:
        set_paused(participant, True)


def set_paused(participant: Participant, paused: bool) -> None:
    participant.paused, participant.vouched = paused, not paused
    participant.save(update_fields=["paused", "vouched"])
    if paused:
        leases.release(participant.assignments.all(), Assignment.State.EXPIRED)


def _respelled(campaign: Campaign, answer: Answer) -> Answer:
    outlines = [replace(each, word=campaign.renamed.get(each.word, each.word)) for each in answer.outlines]
    return Answer(outlines, frozenset(words.respelled(campaign, answer.absent)) - {each.word for each in outlines})
