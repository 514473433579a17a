import subprocess
import sys

import pytest

from annotation.labels import LabelSet
from annotation.lexicon.captions import caption_words
from annotation.lexicon.choices import Choices
from annotation.lexicon.wordnet import wordnet
from annotation.lexicon.words import word_key
from annotation.taxonomy import Taxonomy, taxonomy_of


def taxonomy(*photos, **choices):
    return Taxonomy([LabelSet.from_keywords(dict(enumerate(map(str.split, photos))), False)], Choices(**choices))


def under(taxonomy, word):
    return taxonomy.narrower(word, lambda keys: [w for w in taxonomy.labels[0].present if word_key(w) in keys])


def test_the_table_finds_each_synset_by_its_name():
    net = wordnet()
    assert len(net.sizes) == 82_115
    assert all(net.named(net.name(synset)) == synset for synset in range(0, 82_115, 37))
    assert [net.name(each) for each in net.hypernyms(net.named("tiger.n.02"))] == ["big_cat.n.01"]


@pytest.mark.parametrize(
    ("photo", "broader", "not_under"),
    [
        ("tiger", "animal", "person"),
        ("palm tree", "plant", "body part"),
        ("plant factory chimney warehouse", "structure", "flora"),
        ("crane heron stork", "bird", "device"),
        ("crane hoist winch", "device", "bird"),
        ("mouse keyboard computer", "device", "animal"),
        ("mouse rat", "rodent", "device"),
        ("banana", "food", "animal"),
        ("geese", "bird", "food"),
    ],
)
def test_a_word_takes_the_sense_that_fits_its_company(photo, broader, not_under):
    found, word = taxonomy(photo), photo.split()[0]
    assert word not in under(found, not_under)
    assert word in under(found, broader)


@pytest.mark.parametrize(
    ("photo", "sense"), [("nets boats", "net.n.02"), ("glass ice frost", "glass.n.0"), ("black bear", "black.n.01")]
)
def test_a_rare_name_for_something_else_does_not_mislead(photo, sense):
    assert wordnet().name(taxonomy(photo).sense(photo.split()[0])).startswith(sense)


def test_colours_and_unknown_words_are_not_kinds_of_anything_alive():
    found = taxonomy("white black woman", "zürich quorvex 東京 tiger", "factory")
    assert (under(found, "person"), under(found, "plant"), under(found, "entity")) == (["woman"], [], [])
    assert (found.sense("quorvex"), found.broader("東京"), under(found, "quorvex")) == (None, [], [])


def test_senses_follow_the_labels():
    labels, choices = LabelSet(), Choices()
    labels.set(1, dict.fromkeys(["crane", "heron", "stork"], True))
    assert under(taxonomy_of([labels], choices), "bird") == ["crane", "heron", "stork"]
    labels.set(1, {"crane": True, "hoist": True, "winch": True, "heron": False})
    assert under(taxonomy_of([labels], choices), "bird") == []


def test_a_moved_word_leaves_its_place_and_takes_its_kinds_along():
    found = taxonomy("poodle", "dog", "rex", "tiger", parents={"dog": "family", "rex": "terrier"})
    assert (under(found, "family"), under(found, "animal")) == (["dog", "poodle", "rex"], ["tiger"])
    assert under(taxonomy("tigre", senses={"tigre": "tiger.n.02"}), "animal") == ["tigre"]
    assert under(taxonomy("tiger", senses={"tiger": ""}), "animal") == []


def test_a_caption_gives_its_nouns_and_what_wordnet_lacks():
    text = "Two beautiful polar bears walked slowly on the ice near Quorvex, in 2019. A train is there."
    assert caption_words(text) == ["polar bears", "ice", "quorvex", "train"]


def test_tagging_does_not_load_wordnet():
    code = "import sys, annotation.methods.auto.tagger; sys.exit('annotation.lexicon.wordnet' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
