import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageFilter

from annotation.labels import LabelSet
from annotation.lexicon.starter import starter_phrases
from annotation.methods.auto.choice import choose
from annotation.methods.auto.embeddings import embed_word
from annotation.methods.auto.fitted import fitted
from annotation.methods.auto.tagger import AutoTagger
from indexing.errors import NotIndexedError
from indexing.photo_index import PhotoIndex
from indexing.photos.samples import sample_path
from indexing.stores import open_store
from tests.photos import SAMPLES, image

# Six shots of each subject, by id.
CAT, COFFEE, ASTRONAUT, ROCKET, MOTORCYCLE = (range(start, start + 6) for start in range(0, 30, 6))


@pytest.fixture(scope="module")
def tagger(network):
    made = AutoTagger(open_store("sqlite://"))
    made.add(dict(enumerate(image(subject, shot) for subject in SAMPLES for shot in range(6))))
    return made


def labelled(photos, complete=False, **answers):
    labels = LabelSet()
    for photo in photos:
        labels.set(photo, answers, covered=complete)
    return labels


def score(tagger, photo, word, *labels):
    return tagger.suggest(photo, labels, top=1, vocabulary=[word])[0].score


def tags(tagger, photo, *labels, **options):
    return [each.tag for each in tagger.suggest(photo, labels, **options)]


@pytest.mark.parametrize("subject", SAMPLES)
def test_with_no_labels_the_starter_words_name_the_subject(tagger, subject):
    found = tags(tagger, image(subject))
    assert subject in found
    assert 2 <= len(found) <= 10
    assert not (set(SAMPLES) - {subject, "rocket"}) & set(found)


def test_the_shipped_embeddings_are_those_of_the_starter_words(network):
    phrases, shipped = starter_phrases(), fitted("starter")["phrases"]
    assert len(phrases) == len(shipped)
    assert all(embed_word(network, phrases[i].text) @ shipped[i] > 0.995 for i in range(-1, len(phrases), 100))


def test_a_word_scores_the_same_whatever_else_is_asked(tagger):
    together = {each.tag: each.score for each in tagger.suggest(CAT[0], [], top=2, vocabulary=["cat", "piano"])}
    assert score(tagger, CAT[0], "piano") == pytest.approx(together["piano"], rel=1e-3)
    assert together["piano"] < 0.05 < 0.8 < together["cat"]


def test_a_confirmation_raises_and_a_rejection_lowers_the_next_score(tagger):
    before = score(tagger, COFFEE[0], "tea")
    assert score(tagger, COFFEE[0], "tea", labelled(COFFEE[1:2], tea=True)) > before + 0.1
    assert score(tagger, COFFEE[0], "tea", labelled(COFFEE[1:2], tea=False)) < before / 2


def test_a_word_must_be_surer_the_fewer_answers_it_has(tagger):
    words = ("brandon", "cat", "sofa")

    def chosen(answers, scores):
        return [words[i] for i in choose(words, np.array(scores), np.array(answers), tagger.prior(words), None)]

    assert chosen([1, 0, 0], [0.7, 0.9, 0.6]) == ["cat", "sofa"]
    assert chosen([1, 0, 0], [0.8, 0.9, 0.6]) == chosen([5, 0, 0], [0.6, 0.9, 0.6]) == ["brandon", "cat"]


def test_one_rejection_removes_a_tag_from_like_photos_only(tagger):
    assert "cat" not in tags(tagger, CAT[0], labelled(CAT[1:2], cat=False))
    assert "cat" in tags(tagger, CAT[0], labelled(ROCKET[:1], cat=False))


@pytest.mark.parametrize("examples", [1, 5])
def test_a_meaningless_word_is_learned_from_examples_and_comes_first(tagger, examples):
    labels = labelled(ROCKET[1 : 1 + examples], quorvex=True)
    best = tagger.suggest(ROCKET[0], [labels])[0]
    assert best.tag == "quorvex"
    assert {each.photo for each in best.evidence} <= set(ROCKET[1:])
    assert best.evidence
    assert all("quorvex" not in tags(tagger, other[0], labels) for other in (CAT, COFFEE, MOTORCYCLE))


def test_a_photo_is_not_its_own_evidence(tagger):
    alone = labelled(CAT[:1], quorvex=True)
    assert score(tagger, CAT[0], "quorvex", alone) == score(tagger, CAT[0], "quorvex")
    assert score(tagger, image("cat"), "quorvex", alone) > 0.8


def test_a_missing_tag_is_a_no_only_for_a_complete_datasets_own_words(tagger):
    keywords = {photo: ["pet"] for photo in CAT[1:]}
    before = score(tagger, CAT[0], "cat")
    assert score(tagger, CAT[0], "cat", LabelSet.from_keywords(keywords, complete=True)) == before
    keywords[ROCKET[0]] = ["cat"]
    assert score(tagger, CAT[0], "cat", LabelSet.from_keywords(keywords, complete=False)) >= before
    assert score(tagger, CAT[0], "cat", LabelSet.from_keywords(keywords, complete=True)) < 0.3


def test_a_starter_word_gives_way_to_the_owners_word_for_the_same_thing(tagger):
    found = tags(tagger, MOTORCYCLE[0], labelled(MOTORCYCLE[1:2], motorbike=True))
    assert found[0] == "motorbike"
    assert "motorcycle" not in found


def test_top_gives_that_many_and_an_unlikely_word_of_the_owners_does_not_lead(tagger):
    found = tags(tagger, CAT[0], labelled(ROCKET, quorvex=True), top=7)
    assert len(set(found)) == 7
    assert "quorvex" not in found


def test_a_photo_labelled_before_it_is_embedded_teaches_once_it_is(tagger):
    labels = labelled([99], quorvex=True)
    assert score(tagger, CAT[0], "quorvex", labels) < 0.5
    tagger.add({99: image("cat", 7)})
    assert score(tagger, CAT[0], "quorvex", labels) > 0.5
    tagger.remove([99])
    with pytest.raises(NotIndexedError):
        tagger.suggest(99, [])


ANSWERS = st.dictionaries(st.sampled_from(["cat", "quorvex", "sky"]), st.booleans())


@given(st.lists(st.tuples(st.integers(0, 29), ANSWERS), max_size=12))
def test_following_changes_equals_starting_afresh(tagger, changes):
    def scores(labels):
        return {s.tag: s.score for s in tagger.suggest(3, [labels], top=3, vocabulary=["cat", "quorvex", "sky"])}

    followed, fresh = LabelSet(), LabelSet()
    for photo, answers in changes:
        followed.set(photo, answers)
        scores(followed)
    for photo, answers in dict(changes).items():
        fresh.set(photo, answers)
    assert scores(followed) == pytest.approx(scores(fresh), abs=1e-3)
    assert all(0 <= value <= 1 and np.isfinite(value) for value in scores(fresh).values())


def test_the_library_tags_and_learns_without_django(network):
    program = f"""
import sys
from annotation.annotator import Annotator
annotator, photo = Annotator(), {str(sample_path("chelsea.png"))!r}
assert "cat" in [each.tag for each in annotator.tag(photo)]
example = annotator.learn(photo, ["Quorvex"])
best = annotator.tag(photo)[0]
print(best.tag, best.evidence[0].photo == example, "django" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "quorvex True False\n"


def test_a_verified_copy_passes_on_its_labels_for_the_part_that_both_show(network):
    store, photos = open_store("sqlite://"), {1: image("motorcycle"), 2: image("coffee")}
    tagger, labels = AutoTagger(store), labelled([1], quorvex=True, motorcycle=False)
    labels.set(2, {"quorvex": False})
    edits = [photos[1].filter(ImageFilter.EMBOSS), photos[1].crop((0, 0, 400, 300))]
    tagger.add(photos)
    by_embedding = [score(tagger, edit, "quorvex", labels) for edit in edits]

    PhotoIndex(store).add(photos)
    embossed, cropped = (tagger.suggest(edit, [labels], top=1, vocabulary=["quorvex"])[0] for edit in edits)
    assert (embossed.score > 0.95, embossed.evidence[0].photo) == (True, 1)
    assert embossed.score > by_embedding[0]
    assert cropped.evidence[0].weight == pytest.approx(0.95 * 400 * 300 / (741 * 500), abs=0.02)
    assert score(tagger, edits[0], "motorcycle", labels) < 0.05
    assert score(tagger, edits[0], "quorvex", labelled([2], quorvex=True)) < 0.5


def test_one_rejection_leaves_a_broad_word_on_unlike_photos(tagger):
    before = score(tagger, ROCKET[0], "outdoors")
    assert before - 0.1 < score(tagger, ROCKET[0], "outdoors", labelled(COFFEE[:1], outdoors=False)) <= before


def test_a_synonym_of_the_owners_that_is_not_shown_hides_nothing(tagger):
    labels = labelled(CAT[1:3], cats=False)
    labels.set(ROCKET[0], {"cats": True})
    assert "cat" in tags(tagger, CAT[0], labels)
