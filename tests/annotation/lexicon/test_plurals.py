import pytest

from annotation.lexicon.plurals import singular_key

PAIRS = """tiger/tigers berry/berries cookie/cookies tie/ties beach/beaches box/boxes axe/axes bush/bushes
moustache/moustaches dress/dresses shoe/shoes toe/toes tomato/tomatoes photo/photos leaf/leaves wolf/wolves
knife/knives wave/waves glove/gloves olive/olives hoof/hooves man/men woman/women fireman/firemen snowman/snowmen
person/people child/children bus/buses walrus/walruses cactus/cacti lens/lenses horse/horses house/houses
rose/roses tree/trees monkey/monkeys ski/skis menu/menus maze/mazes iris/irises sea/seas valve/valves"""


@pytest.mark.parametrize("pair", PAIRS.split())
def test_both_forms_share_a_key(pair):
    assert len(set(map(singular_key, pair.split("/")))) == 1


@pytest.mark.parametrize(
    "pair",
    [
        "universe/university",
        "cafe/caves",
        "new/news",
        "glass/glasses",
        "to/toes",
        "fish/fishing",
        "sky/skis",
        "july/julie",
    ],
)
def test_different_words_stay_apart(pair):
    assert len(set(map(singular_key, pair.split("/")))) == 2
