"""Recording the keywords that label files, and photos' own metadata, give."""

from collections.abc import Mapping

from django.utils import timezone

from annor_web.library import changes, vocabulary
from annor_web.library.labels import in_force
from annor_web.library.models import Label, Origin, Photo


def import_keywords(given: Mapping[tuple[Photo, str], Mapping[str, bool]]) -> None:
    """Each word's yes or no, by photo and source, for photos of one dataset. Call it in a transaction.

    What a source with a name said of a photo before, and no longer says, is withdrawn.
    """
    if not given:
        return
    some, _ = next(iter(given))
    if aliases := vocabulary.aliases_on(some, {word for answers in given.values() for word in answers}):
        vocabulary.respell_exhaustive(some.dataset_id, aliases)
    # Noes go first, so that where two spellings meet a yes to either stands.
    said = dict.fromkeys(
        (photo.pk, source, aliases.get(word, word), present)
        for (photo, source), answers in given.items()
        for word, present in sorted(answers.items(), key=lambda answer: answer[1])
    )
    speaking = {(photo.pk, source) for photo, source in given if source}
    earlier = in_force().filter(photo__in={photo.pk for photo, _ in given}, origin=Origin.IMPORT)
    had = {row[0]: row[1:] for row in earlier.values_list("pk", "photo", "source", "word", "present")}
    dropped = {pk: row[0] for pk, row in had.items() if row[:2] in speaking and row not in said}
    known = set(had.values())
    # A photo file repeats its own keywords at every import, which must not undo a label file's "no".
    known |= {(photo, "", word, True) for pk, (photo, _, word, yes) in had.items() if not yes and pk not in dropped}
    new = Label.objects.bulk_create(
        Label(photo_id=photo, source=source, word=word, present=present, origin=Origin.IMPORT)
        for photo, source, word, present in said
        if (photo, source, word, present) not in known
    )
    Label.objects.filter(pk__in=dropped).update(withdrawn=timezone.now())
    if changed := {*dropped.values(), *(label.photo_id for label in new)}:
        changes.announce_all(some.dataset_id, changed)
