"""The review queue: word by word, the suggestions most worth an answer."""

from dataclasses import dataclass

from annor_web.accounts.models import User
from annor_web.library.labels import corrections_by
from annor_web.search.found import Found, with_photos
from annor_web.search.shelves import searcher_for
from annor_web.tagging.knowledge import public_words
from annotation.lexicon.words import clean_word
from annotation.search.advice import questions, words_to_review
from annotation.search.catalogue import Catalogue

QUESTIONS, WORDS_A_TURN = 24, 4


@dataclass(frozen=True)
class Turn:
    """With no `word`, those that were looked at had no questions. `following` is where the next turn starts."""

    word: str | None
    results: list[Found]
    following: int | None


def turn(user: User, start: int = 0, word: str | None = None, past: str | None = None) -> Turn:
    """The questions of `word`, or of the first word from `start` that has some. `past` is the last turn's word."""
    public = public_words()
    taught = set(corrections_by(user).filter(present=True).order_by().values_list("word", flat=True).distinct())
    with searcher_for(user.pk) as searcher:
        words = [clean_word(word)] if word else words_to_review(searcher, taught, start + WORDS_A_TURN)
        if start and past in words[start:]:  # Its answers have sent it down the list, and the next word up.
            start -= 1
        # An answer on a shared photo shows its word to everyone, so a private word is not asked about there.
        everywhere, own = Catalogue(searcher.shelves), Catalogue([each for each in searcher.shelves if each.private])
        for place, each in enumerate(words[start : start + WORDS_A_TURN], start + 1):
            if hits := questions(searcher, everywhere if each in public else own, each, QUESTIONS):
                return Turn(each, with_photos(hits), place if place < len(words) else None)
    return Turn(None, [], start + WORDS_A_TURN if start + WORDS_A_TURN < len(words) else None)
