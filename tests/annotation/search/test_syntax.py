import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.lexicon.words import BadWordError, clean_word
from annotation.search.syntax import Piece, Query, QueryError, parse, quote
from annotation.search.text import hashed_tokens, tokens


def shown(query):
    def text(piece):
        return f"[{piece.text}]" if piece.quoted else piece.text

    alternatives = " | ".join(" & ".join(map(text, pieces)) for pieces in query.alternatives)
    return alternatives + "".join(f" !{text(piece)}" for piece in query.excluded)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("  Red CAR in the snow ", "red car in the snow"),
        ("beach -people", "beach !people"),
        ("beach without any people", "beach !people"),
        ("beach with no people", "beach !people"),
        ("beach, no people", "beach !people"),
        ("beach but not people or dogs", "beach !people !dogs"),
        ("beach without people at sunset or lake", "beach & at sunset | lake !people"),
        ("beach -people OR lake", "beach | lake !people"),
        ("no entry sign", "no entry sign"),
        ("house no 5", "house no 5"),
        ("show me pictures of my dog", "my dog"),
        ("cat without collar OR dog", "cat | dog !collar"),
        ("nothing, notes and nougat", "nothing & notes and nougat"),
        ("pictures on a wall", "pictures on a wall"),
        ("cat OR dog", "cat | dog"),
        ("red car or blue bike -night", "red car | blue bike !night"),
        ('"polar bear" snow -"sea ice"', "[polar bear] & snow ![sea ice]"),
        ("“polar bear” –ice", "[polar bear] !ice"),
        ('snow "polar bear', "snow & [polar bear]"),
        ("sky, sea", "sky & sea"),
        ("close-up - tiger", "close-up & tiger"),
        ('OR "" - or', ""),
        ("\x00\x1b", ""),
    ],
)
def test_what_people_type(typed, meant):
    assert shown(parse(typed)) == meant


def test_a_very_long_query_is_refused_with_its_length():
    with pytest.raises(QueryError, match="10,000"):
        parse("a" * 10_000)


@given(st.text(max_size=40) | st.text('"\\-“”» or,', max_size=12))
def test_any_tag_can_be_quoted(text):
    parse(text)
    try:
        word = clean_word(text)
    except BadWordError:
        return
    assert parse(quote(word)) == Query([[Piece(word, quoted=True)]])


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Trips/RedCars_2019.JPG", "red car 2019 trip"),
        ("IMG_0042.HEIC", "img_0042.heic"),
        ("Cafe\u0301 Zürich", "zurich café"),
        ("Straße", "STRASSE"),
        ("東京タワー.png", "東京"),
        ("Москва", "москва"),
        ("beach2019", "beach"),
    ],
)
def test_names_match_as_people_would_ask(text, query):
    assert set(tokens(query)) <= set(tokens(text))
    assert tokens(query)
    assert "jpg" not in tokens(text)


def test_texts_that_are_cut_together_keep_their_own_tokens():
    texts = ["RedCars.jpg", "", "a\0b", "\u0301 Cafés 12", "3fa85f64", "猫"]
    hashes, places = hashed_tokens(texts)
    assert [hashes[places == place].tolist() for place in range(6)] == [list(map(hash, tokens(t))) for t in texts]
