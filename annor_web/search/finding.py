"""Running a search for someone. With no user, as on the command line, it sees the shared datasets alone."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.http import QueryDict
from django.shortcuts import get_object_or_404
from PIL import Image
from rest_framework.exceptions import ValidationError

from annor_web.accounts.models import User
from annor_web.api.errors import in_words
from annor_web.api.requests import validated
from annor_web.library import access
from annor_web.library.models import Dataset, Photo
from annor_web.search.address import AddressSerializer, like_token
from annor_web.search.found import Found, with_photos
from annor_web.search.shelves import searcher_for
from annor_web.tagging.extras import PATCHES
from annor_web.tagging.parts import EMBEDDINGS
from annor_web.tagging.sightings import request_patches
from annor_web.tagging.taggers import auto
from annotation.search.advice import related_words
from annotation.search.catalogue import Filters
from annotation.search.ranking import MOST_ROUNDS, START, Cursor, Ranking
from annotation.search.searcher import Searcher
from indexing.errors import AnnorError, OutageError
from indexing.networks.weights import WeightsError

Address = Mapping[str, Any]  # What `AddressSerializer` gives.
RELATED, RELATED_FROM = 12, 120
NO_MODEL = "Until the tagging model is ready, photos can be found only by tags, names and captions."
UNCHECKED = "Annor is still working out where things are in these photos. Search again shortly for better hits."
UNPLACED = "Some photos could be matched only by their look."
NO_INDEX = "Search is waiting for the index. Until it is back, photos are found only by tags, names and captions."
_ALL_AT_ONCE = 8192


@dataclass(frozen=True)
class Page:
    """`tagged` counts the photos that match by people's tags, on any page. `word` is set if the query is one."""

    results: list[Found]
    cursor: Cursor | None
    tagged: int
    word: str | None
    notice: str


def search(
    user: User | None, address: Address, limit: int, cursor: Cursor = START, patient: bool = False, round_size: int = 0
) -> Page:
    """A page may end early, with a cursor, unless the caller is `patient`."""
    asked, failure = set[int](), ""
    while True:
        with _ranking(user, address, round_size) as (searcher, ranking):
            hits, following = ranking.page(limit, cursor, None if patient else MOST_ROUNDS)
            word, notice = searcher.interpret(address["q"]).word, _notice(searcher)
        # A spatial relation may have wanted patches that no one has needed before.
        if not (lacking := [pk for pk in searcher.layouts.lacking if pk not in asked] if searcher.layouts else []):
            break
        asked.update(lacking)
        coming, failure = (0, PATCHES.provide(lacking)) if patient else request_patches(lacking)
        if coming:
            notice = UNCHECKED
            break
    return Page(with_photos(hits), following, ranking.tagged, word, notice or (failure and f"{UNPLACED} {failure}"))


def related(user: User, address: Address) -> list[str]:
    with _ranking(user, address) as (searcher, ranking):
        return related_words(searcher, address["q"], ranking.page(RELATED_FROM)[0], RELATED)


def photo_ids(user: User | None, address: str) -> list[int]:
    """Every hit of a search that is given as a query string."""
    wanted, photos = read_address(QueryDict(address)), list[int]()
    cursor: Cursor | None = START
    while cursor is not None:  # Others may search between the rounds.
        page = search(user, wanted, _ALL_AT_ONCE, cursor, patient=True, round_size=_ALL_AT_ONCE)
        if page.notice == NO_INDEX:  # Some of the hits would pass for all of them.
            raise OutageError(NO_INDEX)
        photos += (hit.photo.pk for hit in page.results)
        cursor = page.cursor
    return list(dict.fromkeys(photos))


def read_address(given: Mapping[str, Any]) -> Address:
    """For callers outside the API, which need a plain message."""
    try:
        return validated(AddressSerializer, given)
    except ValidationError as error:
        raise AnnorError(in_words(error)) from error


def token_of(image: Image.Image) -> str:
    if not EMBEDDINGS.ready():
        raise WeightsError(NO_MODEL)
    return like_token(auto().embeddings.of_image(image))


@contextmanager
def _ranking(user: User | None, address: Address, round_size: int = 0) -> Iterator[tuple[Searcher, Ranking]]:
    like, itself, dataset = address["like"], None, _dataset(user, address["dataset"])
    if isinstance(like, int):
        itself, like = like, _embedding(user, like)
    filters = Filters(address["origin"], address["after"], address["before"], address["regions"], itself)
    # An admin who searches a member's dataset finds what that member would.
    learner = dataset.owner_id if dataset and dataset.owner_id else user.pk if user else None
    with _searcher(learner, dataset, address["q"]) as searcher:
        yield searcher, searcher.rank(address["q"], like, filters, address["closest"], round_size)


@contextmanager
def _searcher(learner: int | None, dataset: Dataset | None, text: str) -> Iterator[Searcher]:
    """A searcher holds up all other searching and tagging, so it is let go while the network reads the query."""
    with searcher_for(learner, dataset) as searcher:
        if not (unread := list(filter(searcher.guesser.needs_network, searcher.interpret(text).terms))):
            yield searcher
            return
    for term in unread:
        searcher.guesser.read(term)
    with searcher_for(learner, dataset) as searcher:
        yield searcher


def _dataset(user: User | None, name: str | None) -> Dataset | None:
    if name is None:
        return None
    if user:
        return access.dataset_named(user, name)
    if dataset := access.own_and_shared(None).filter(name__iexact=name).first():
        return dataset
    raise AnnorError(f"There is no shared dataset “{name}”.")


def _embedding(user: User | None, pk: int) -> np.ndarray:
    photos = access.visible_photos(user) if user else Photo.objects.filter(dataset__owner=None)
    return auto().vector(get_object_or_404(photos, pk=pk).pk)


def _notice(searcher: Searcher) -> str:
    if not searcher.guessing:
        return NO_INDEX if EMBEDDINGS.ready() else NO_MODEL
    count = sum(np.count_nonzero(each.alive.rows) - np.count_nonzero(each.vectors.usable) for each in searcher.shelves)
    these = "1 photo is" if count == 1 else f"{count:,} photos are"
    return f"{these} not in the index, and can be found only by tags, names and captions." if count else ""
