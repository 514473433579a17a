"""Renaming, merging and hiding words. A rename is an alias, and a job that respells what was stored before it.

It reaches the shared datasets and the admin's own, and never another member's.
"""

from collections.abc import Collection, Mapping

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annor_web.accounts.models import User
from annor_web.failures import UnconfirmedError
from annor_web.jobs import queue, runner
from annor_web.jobs.handlers import Handler
from annor_web.jobs.models import Job
from annor_web.jobs.progress import in_batches
from annor_web.labelling import campaigns, regions
from annor_web.labelling.models import Campaign, Region
from annor_web.library import access, changes, labels, senses, vocabulary
from annor_web.library.models import Dataset, Label, Photo, WordRule
from annotation.lexicon.starter import starter_words
from annotation.lexicon.words import clean_word
from indexing.errors import AnnorError

# A rename of up to this many labels is done within its request.
SMALL = 2000


def rename(admin: User | None, word: str, to: str, confirm: bool = False, alias: bool = False) -> Job:
    """A merge cannot be undone, so it needs `confirm`. So does making a word in use a mere `alias`."""
    admin_id = admin.pk if admin else None
    old, new, decided = clean_word(word), clean_word(to), vocabulary.rules(admin_id)
    if decided.aliases.get(new) != old:  # Else the word is getting its old spelling back.
        new = decided.aliases.get(new, new)
    if old == new:
        raise AnnorError("The two spellings are the same.")
    in_use = {each for each in (old, new) if _answers(each, admin_id).exists()}
    if old in in_use and (alias or new in in_use) and not confirm:
        raise UnconfirmedError(
            f"“{new if new in in_use else old}” is in use already. Merge “{old}” into “{new}”? This cannot be undone."
        )
    # Completion shows everyone what the site's aliases stand for, so a private word gets a private alias.
    private = not _is_public(old) and (old in in_use or (new in in_use and not _is_public(new)))
    with transaction.atomic():
        reached = WordRule.objects.filter(owner=admin_id) if private else vocabulary.rows_for(admin_id)
        reached.filter(Q(word=new, means=old) | Q(word=old)).delete()
        reached.filter(means=old).update(means=new)
        rule = WordRule.objects.create(word=old, means=new, owner=admin if private else None)
        for owner in {admin_id} if private else {admin_id, None}:
            senses.follow_rename(owner, old, new)
        if old in decided.hidden and new not in in_use:
            WordRule.objects.get_or_create(word=new, owner=None)
        job = queue.enqueue("respell", rule.pk, queue.SOON, wake_workers=False, given={"admin": admin_id})
    return runner.finish_if_small(job, _answers(old, admin_id)[: SMALL + 1].count(), SMALL)


def remove_alias(admin: User, word: str) -> None:
    """The spelling is a word of its own from now on. What was respelled stays so."""
    if not vocabulary.rows_for(admin.pk).filter(word=clean_word(word)).exclude(means="").delete()[0]:
        raise AnnorError(f"“{clean_word(word)}” is not an alias.")


def set_hidden(word: str, hidden: bool) -> None:
    """A hidden word keeps its labels. An alias stands for its word."""
    word = clean_word(word)
    word = vocabulary.rules().aliases.get(word, word)
    if hidden:
        WordRule.objects.get_or_create(word=word, owner=None)
    else:
        WordRule.objects.filter(word=word, means="").delete()


def request_respelling() -> None:
    """Apply every alias to the shared datasets, for labels that were private when it was made."""
    if vocabulary.rules().aliases:
        queue.enqueue("respell", priority=queue.SOON)


class Respell(Handler):
    """Its subject is a rule, or 0 for all of the site's."""

    title, about = "Rename a word", WordRule

    def run(self, job: Job) -> None:
        reach = Dataset.with_bin.filter(Q(owner=None) | Q(owner=(job.given or {}).get("admin")))
        if WordRule.objects.filter(pk=job.subject, owner__isnull=False).exists():
            reach = reach.exclude(owner=None)
        applied: dict[str, str] = {}
        while (aliases := _aliases(job)) != applied:  # The rule may change while this runs.
            photos: set[int] = set()
            for model in (Label, Region):
                rows = model.objects.filter(word__in=aliases, photo__dataset__in=reach)
                photos.update(rows.values_list("photo", flat=True))
            for batch in in_batches(job, sorted(photos)):
                respell_photos(batch, aliases)
            with transaction.atomic():
                for dataset_id in reach.values_list("pk", flat=True):
                    vocabulary.respell_exhaustive(dataset_id, aliases)
            for campaign in Campaign.objects.filter(dataset__in=reach):
                for old, new in aliases.items():
                    if campaign.renamed.get(old) != new:
                        campaigns.follow_rename(campaign, old, new)
            applied, job.result = aliases, {"photos": len(photos)}

    def commit(self, job: Job) -> None:
        # A dataset that was shared while this ran was given no job of its own.
        if not job.subject and Label.objects.filter(word__in=_aliases(job), photo__dataset__owner=None).exists():
            request_respelling()


@transaction.atomic
def respell_photos(photos: Collection[int], aliases: Mapping[str, str]) -> None:
    """Rows are rewritten in place, so each keeps its origin, author and time, and can still be undone."""
    rows = [model.objects.filter(photo__in=photos) for model in (Label, Region)]
    found = {word for each in rows for word in each.values_list("word", flat=True).distinct()} if aliases else set()
    for old in sorted(found.intersection(aliases)):
        _settle_disagreements(photos, old, aliases[old])
        for each in rows:
            each.filter(word=old).update(word=aliases[old])
    if found.isdisjoint(aliases):
        return
    for dataset in Dataset.with_bin.filter(pk__in=Photo.with_bin.filter(pk__in=photos).values("dataset")):
        changes.announce_all(dataset.pk, photos)


def _answers(word: str, user_id: int | None) -> QuerySet[Label]:
    return labels.in_force().filter(word=word, photo__dataset__in=access.own_and_shared(user_id)).order_by()


def _is_public(word: str) -> bool:
    aliases = vocabulary.rules().aliases
    return word in (*starter_words(), *aliases, *aliases.values()) or _answers(word, None).exists()


def _aliases(job: Job) -> dict[str, str]:
    rules = WordRule.objects.exclude(means="")
    rules = rules.filter(pk=job.subject) if job.subject else rules.filter(owner=None)
    return dict(rules.values_list("word", "means"))


def _settle_disagreements(photos: Collection[int], old: str, new: str) -> None:
    """A yes to either word is a yes: people reject a misspelling because they have added the right one."""
    rows = labels.in_force().filter(photo__in=photos).values_list("photo", "word", "present")
    stands = {(photo, word): present for photo, word, present in rows}
    for word, other in ((old, new), (new, old)):
        outvoted = [pk for pk in photos if stands.get((pk, word)) is False and stands.get((pk, other))]
        labels.in_force().filter(photo__in=outvoted, word=word, present=False).update(withdrawn=timezone.now())
        # That "no" was hiding these.
        regions.in_force().filter(photo__in=outvoted, word=word).update(withdrawn=timezone.now(), overruled=True)
