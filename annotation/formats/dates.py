"""Dates, as cameras, photo managers and people write them."""

import re
from collections.abc import Iterable
from datetime import datetime

from dateutil import parser

from indexing.errors import AnnorError

_IN_FIGURES = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?\d{4}\b")


class BadDateError(AnnorError):
    pass


def parse_date(text: str, day_first: bool | None = None) -> datetime:
    """The time on the clock, less any zone. A year or a month alone gives its first day."""
    if figures := _IN_FIGURES.match(text):
        if day_first is None:
            day_first = is_day_first([text])
        if day_first is None and int(figures[1]) != int(figures[3]):
            raise BadDateError(f"In the date “{text}”, the day or the month could be first. Write year-month-day.")
    try:
        plain = re.sub(r"^(\d{4}):(\d\d):", r"\1-\2-", text[:100])
        date = parser.parse(plain, default=datetime(1, 1, 1), dayfirst=bool(figures and day_first), ignoretz=True)
    except (ValueError, ArithmeticError):
        date = None
    # The parser would guess a century, and take a spreadsheet's day number for a date.
    if date is None or date.year < 1000 or str(date.year) not in text:
        raise BadDateError(f"“{text[:40]}” is not a date with its year in full.")
    return date


def is_day_first(texts: Iterable[str]) -> bool | None:
    """What a column of dates such as 03/04/2020 gives away. Those who write dots put the day first."""
    orders = set()
    for figures in filter(None, map(_IN_FIGURES.match, texts)):
        if int(figures[3]) > 12:
            orders.add(False)
        elif int(figures[1]) > 12 or figures[2] == ".":
            orders.add(True)
    return orders.pop() if len(orders) == 1 else None


def first_date(*texts: str) -> datetime | None:
    """Cameras whose clock was never set write zeros or blanks."""
    for text in filter(None, texts):
        try:
            return parse_date(text)
        except BadDateError:
            continue
    return None
