import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.lexicon.starter import starter_phrases
from annotation.lexicon.words import BadWordError, clean_word, split_words


def test_spellings_of_one_word_agree():
    assert {clean_word(text) for text in ("Café Noir", " cafe\u0301\u00a0 noir\n", "CAFÉ NOIR")} == {"café noir"}


def test_the_width_of_a_letter_does_not_matter_but_its_other_forms_do():
    typed = ["ＣＡＴ", "Ｔ－ｓｈｉｒｔ\u3000２", "ﾊﾟﾝﾀﾞ", "m²", "你好！"]
    assert list(map(clean_word, typed)) == ["cat", "t-shirt 2", "パンダ", "m²", "你好！"]


@pytest.mark.parametrize("text", ["", "  ", "..", "\u200d", "a\0b", "\x1b[2J", "x" * 101])
def test_bad_words_are_refused(text):
    with pytest.raises(BadWordError):
        clean_word(text)


@given(st.text(st.characters(exclude_categories=["C"]), max_size=20))
def test_cleaning_twice_changes_nothing(text):
    word = clean_word(f"a{text}")
    assert clean_word(word) == word


def test_starter_words_are_clean_and_know_their_broader_words():
    lineages = {phrase.text: phrase.words for phrase in starter_phrases()}
    words = {word for lineage in lineages.values() for word in lineage}
    assert 1400 < len(words) < 1600
    assert all(clean_word(word) == word for word in words)
    assert lineages["poodle"] == ("poodle", "dog", "animal")
    assert lineages["couch"] == ("sofa", "furniture")
    assert lineages["an old woman"] == ("person",)


@pytest.mark.parametrize("cell", ["cat;dog", "cat，dog", "['cat', 'dog']", '["cat","dog"]'])
def test_lists_as_people_and_scripts_write_them(cell):
    assert split_words([cell, "[]"]) == ["cat", "dog"]
