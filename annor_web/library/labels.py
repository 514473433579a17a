"""Recording what people say about a photo, and working out which answer stands."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils import timezone

from annor_web.accounts.models import User
from annor_web.library import vocabulary
from annor_web.library.changes import announce, announce_each
from annor_web.library.models import Label, Origin, Photo
from annotation.lexicon.words import clean_word
from indexing.errors import AnnorError

MAX_WORDS = 1000


def in_force() -> QuerySet[Label]:
    """Weakest first, so that of the labels about one word on one photo, the last one stands."""
    return Label.objects.filter(withdrawn=None).order_by("origin", "id")


def standing(photo: Photo) -> dict[str, Label]:
    return {label.word: label for label in in_force().filter(photo=photo).select_related("author")}


def corrections_by(author: User) -> QuerySet[Label]:
    return in_force().filter(origin=Origin.CORRECTION, author=author)


def correct(photo: Photo, text: str, present: bool, author: User) -> None:
    correct_all({photo: present}, text, author)


@transaction.atomic
def correct_all(answers: Mapping[Photo, bool], text: str, author: User) -> tuple[str, list[int]]:
    """Gives the word as it is stored, and the new labels' ids. An answer that the author gave last is not repeated."""
    one_of_each = {photo.dataset_id: photo for photo in answers}
    words = {dataset: vocabulary.spelled(photo, text) for dataset, photo in one_of_each.items()}
    word_on = {photo.pk: words[photo.dataset_id] for photo in answers}
    about = in_force().filter(photo__in=answers)
    last = {
        label.photo_id: (label.origin, label.author_id, label.present)
        for label in about.filter(word__in=words.values())
        if label.word == word_on[label.photo_id]
    }
    counts = about.exclude(photo__in=last).order_by().values("photo").annotate(words=Count("word", distinct=True))
    if counts.filter(words__gte=MAX_WORDS).exists():
        raise AnnorError(f"A photo has at most {MAX_WORDS:,} tags.")
    new = Label.objects.bulk_create(
        Label(photo=photo, word=word_on[photo.pk], present=present, origin=Origin.CORRECTION, author=author)
        for photo, present in answers.items()
        if last.get(photo.pk) != (Origin.CORRECTION, author.pk, present)
    )
    announce_each([label.photo_id for label in new])
    return next(iter(words.values()), None) or clean_word(text), [label.pk for label in new]


def undo(photo: Photo, text: str, author: User) -> None:
    """Withdraw the author's latest correction of a word, so that whatever stood before it stands again."""
    if label := corrections_by(author).filter(photo=photo, word=vocabulary.spelled(photo, text)).last():
        withdraw(in_force().filter(pk=label.pk))


@transaction.atomic
def withdraw(labels: QuerySet[Label]) -> None:
    announce_each(list(labels.values_list("photo", flat=True)))
    labels.update(withdrawn=timezone.now())


def replace_crowd(photo: Photo, earlier: list[int], verdicts: Mapping[str, bool]) -> list[int]:
    """Withdraw the `earlier` labels of a consensus, and return the ids of its new ones. Call it in a transaction."""
    if earlier:
        in_force().filter(pk__in=earlier).update(withdrawn=timezone.now())
    aliases = vocabulary.aliases_on(photo, verdicts)
    # Where two spellings meet, a yes to either is a yes.
    verdicts = {aliases.get(word, word): verdicts[word] for word in sorted(verdicts, key=verdicts.__getitem__)}
    new = [Label(photo=photo, word=word, present=present, origin=Origin.CROWD) for word, present in verdicts.items()]
    announce(photo)
    return [label.pk for label in Label.objects.bulk_create(new)]
