from annotation.lexicon.stems import stem


def test_forms_of_a_word_share_a_stem():
    assert {stem(word) for word in ("fishing", "fished", "Fish")} == {"fish"}
    assert stem("fishing boats") == stem("fish boat") != stem("fish")


def test_other_scripts_pass_through():
    assert stem("猫") == "猫"
