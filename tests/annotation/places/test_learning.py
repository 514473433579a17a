"""What regions teach the localiser and the methods."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from shapely import box

from annotation.labels import Drawing, LabelSet
from annotation.methods import open_tagger
from annotation.places import roster
from annotation.places.lessons import Lessons
from annotation.places.localiser import Localiser, View
from annotation.places.teachers import Candidates
from annotation.regions.answers import Outline
from indexing.patch_index import cut
from indexing.photos.decode import Decoded
from indexing.stores import open_store
from tests.scenes import HEIGHT, LEFT, RIGHT, WIDTH, overlap, scene

pytestmark = pytest.mark.usefixtures("dino")
ZORK, BLIP = ("zork", LEFT), ("blip", RIGHT)
SWAPPED = ("zork", RIGHT), ("blip", LEFT)
GROUNDS = ("grass", "gravel", "brick")


@cache
def view(*things):
    return View.of(Decoded(scene(*things), WIDTH, HEIGHT, ""))


@cache
def pieces(things, ground):
    return cut(scene(*things, ground=ground))


class School:
    def __init__(self):
        self.store, self.drawings, self.images = open_store("sqlite://"), {}, {}
        self.localiser = Localiser(self.store)
        self.labels = LabelSet(lambda photos: {photo: self.drawings[photo] for photo in photos})

    def teach(self, *things, drawn=None, words=(), absent=(), whole=False, boxes=False, ground="grass", photo=None):
        """All the things are outlined, unless `drawn` says otherwise."""
        photo = photo or len(self.images) + 1
        outlines = [Outline(word, box(*bounds), boxes) for word, bounds in (things if drawn is None else drawn)]
        outlined = {each.word: photo for each in outlines}
        self.drawings[photo] = Drawing(WIDTH, HEIGHT, outlines, outlined if whole else ())
        self.images[photo] = scene(*things, ground=ground)
        self.localiser.index.put({photo: pieces(things, ground).pack()})
        answers = dict.fromkeys([*outlined, *words], True) | dict.fromkeys(absent, False)
        self.labels.set(photo, answers, outlined=outlined)
        return photo

    def places(self, things, *words, without=()):
        return self.localiser.places(view(*things), dict.fromkeys(words, 1.0), [self.labels], without)

    def about(self, word):
        teachers = dict.fromkeys(self.images, self.labels)
        return Lessons(teachers, self.localiser.index.pieces(teachers)).about(word)

    def tags(self, method, picture):
        """With regions, and from the same keywords alone."""
        tagger, plain = open_tagger(method, self.store), LabelSet()
        tagger.add(self.images)
        for photo, answers in self.labels.answers.items():
            plain.set(photo, answers)
        words = sorted(plain.present)
        answers = (tagger.suggest(picture, [each], top=9, vocabulary=words) for each in (self.labels, plain))
        return [{each.tag: each for each in found} for found in answers]


@pytest.fixture
def school():
    return School()


def test_one_photo_with_regions_places_its_words_elsewhere(school):
    school.teach(ZORK, BLIP, whole=True, ground="gravel")
    found = school.places(SWAPPED, "zork", "blip", "never labelled")
    assert found.keys() == {"zork", "blip"}
    assert min(overlap(found[word], bounds) for word, bounds in SWAPPED) > 0.75
    assert all(shape.is_valid and box(0, 0, WIDTH, HEIGHT).covers(shape) for shape in found.values())


def test_a_single_region_with_no_refusal_does_not_spread_over_the_photo(school):
    school.teach(ZORK)
    assert overlap(school.places(SWAPPED, "zork")["zork"], RIGHT) > 0.7


def test_keywords_alone_place_a_word(school):
    for ground in GROUNDS:
        school.teach(ZORK, drawn=(), words=["zork", "night"], ground=ground)
        school.teach(BLIP, drawn=(), words=["blip"], ground=ground)
    found = school.places(SWAPPED, "zork", "blip")
    assert min(overlap(found[word], bounds) for word, bounds in SWAPPED) > 0.6
    assert not school.places(SWAPPED, "night")


def test_a_keyword_that_nothing_visible_goes_with_has_no_place(school):
    for number in range(18):
        thing = (ZORK, BLIP)[number % 2]
        school.teach(thing, drawn=(), words=[thing[0], *["lucky"] * (number < 6), "mine"], ground=GROUNDS[number % 3])
    assert school.places(SWAPPED, "zork", "lucky", "mine").keys() == {"zork"}


def test_a_region_gives_a_place_to_a_word_that_usually_has_none(school):
    school.teach(ZORK, drawn=[("night", LEFT)], whole=True)
    assert overlap(school.places(SWAPPED, "night")["night"], RIGHT) > 0.7


def test_two_words_can_share_a_place(school):
    school.teach(ZORK, whole=True)
    school.teach(ZORK, drawn=[("animal", LEFT)], whole=True, ground="gravel")
    found = school.places(SWAPPED, "zork", "animal")
    assert min(overlap(found[word], RIGHT) for word in ("zork", "animal")) > 0.6


def test_moving_withdrawing_or_leaving_out_a_region_changes_the_next_answer(school):
    photo = school.teach(ZORK, BLIP, drawn=[("thing", LEFT)], whole=True)
    assert overlap(school.places(SWAPPED, "thing")["thing"], RIGHT) > 0.7
    school.teach(ZORK, BLIP, drawn=[("thing", RIGHT)], whole=True, photo=photo)
    assert overlap(school.places(SWAPPED, "thing")["thing"], LEFT) > 0.7
    assert not school.places(SWAPPED, "thing", without=[photo])
    school.teach(ZORK, BLIP, drawn=(), words=["thing"], photo=photo)
    assert not school.places(SWAPPED, "thing")


@pytest.mark.parametrize("whole", [False, True])
def test_what_is_not_outlined_is_a_no_only_if_the_word_was_outlined_in_full(school, whole):
    school.teach(ZORK, BLIP, drawn=[("thing", LEFT)], whole=whole)
    school.teach(BLIP, drawn=[("thing", RIGHT)], boxes=True, ground="gravel")
    found = school.places(SWAPPED, "thing")["thing"]
    assert (found & box(*RIGHT)).area > 0.7 * box(*RIGHT).area
    assert ((found & box(*LEFT)).area > 0.7 * box(*LEFT).area) == (not whole)


def test_a_word_that_becomes_complete_is_relearned_though_no_photo_changed(school):
    photo = school.teach(ZORK)
    assert np.isinf(school.about("zork")[1]).any()
    school.drawings[photo] = replace(school.drawings[photo], whole={"zork"})
    school.labels.exhaustive = frozenset({"zork"})
    assert np.isfinite(school.about("zork")[1]).all()


def test_a_box_is_weaker_evidence_than_an_outline(school):
    school.teach(ZORK)
    school.teach(ZORK, boxes=True)
    (outlined, boxed), (firm, weak) = (np.split(each, 2) for each in school.about("zork"))
    assert np.array_equal(outlined, boxed)
    assert (weak[boxed > 0] > firm[outlined > 0]).all()


def test_a_huge_library_has_few_teachers_and_no_shape_is_read_to_choose_them():
    labels = LabelSet(lambda photos: pytest.fail("Shapes were read."))
    for photo in range(20_000):
        words = ["common", f"word {photo % 2000}"]
        labels.set(photo, dict.fromkeys([*words, "keyword"], True), outlined=dict.fromkeys(words, photo))
    candidates = Candidates([labels], ["common", "word 7", "keyword"])
    assert candidates.with_regions()[:2] == [19_999, 18_007]
    assert len(candidates.with_regions()) == roster.OUTLINED + 10
    assert len(candidates.with_keywords()) <= 3 * roster.TAGGED


def test_auto_finds_a_small_thing_by_its_regions(school, network):
    for ground, bounds in zip(GROUNDS[1:], (LEFT, RIGHT), strict=True):
        school.teach(("zork", bounds), whole=True, absent=["blip"], ground=ground)
    school.teach(BLIP, whole=True, absent=["zork"])
    small = BLIP, ("zork", (40, 180, 120, 260))
    drawn, plain = school.tags("auto", scene(*small))
    assert 1 - drawn["zork"].score < (1 - plain["zork"].score) / 3
    assert drawn["zork"].evidence[0].photo in (1, 2)

    absent, same = school.tags("auto", scene(("blip", LEFT)))
    assert absent["zork"].score < same["zork"].score


@pytest.mark.parametrize("method", ["annor-l", "annor-g", "annor-lg", "annor-lg-paper"])
def test_annor_tells_apart_words_that_always_come_together_only_by_their_regions(school, method):
    for ground in GROUNDS:
        school.teach(ZORK, BLIP, whole=True, ground=ground)
    for word, other in (("zork", "blip"), ("blip", "zork")):
        picture = scene(ZORK if word == "zork" else BLIP, ground="moon")
        drawn, plain = school.tags(method, picture)
        assert plain[word].score == plain[other].score
        if "paper" in method:
            assert open_tagger(method, school.store).suggest(picture, [school.labels], top=1)[0].tag == word
        else:
            assert drawn[word].score > drawn[other].score
