"""The review queue: word by word, the suggestions most worth an answer."""

from dataclasses import dataclass

from annor_web.accounts.models import User
from annor_web.search.finding import Found, with_photos
from annor_web.search.shelves import searcher_for
from annotation.search.advice import questions, words_to_review

QUESTIONS, WORDS_A_TURN = 24, 15


@dataclass(frozen=True)
class Turn:
    """With no `word`, those that were looked at had no questions. `following` is where the next turn starts."""

    word: str | None
    results: list[Found]
    following: int | None


def turn(user: User, start: int = 0, word: str | None = None) -> Turn:
    """The questions of `word`, or of the first word from `start` that has some."""
    with searcher_for(user.pk) as searcher:
        words = [word] if word else words_to_review(searcher)
        for place, each in enumerate(words[start : start + WORDS_A_TURN], start + 1):
            if hits := questions(searcher, each, QUESTIONS):
                return Turn(each, with_photos(hits), place if place < len(words) else None)
    return Turn(None, [], start + WORDS_A_TURN if start + WORDS_A_TURN < len(words) else None)
