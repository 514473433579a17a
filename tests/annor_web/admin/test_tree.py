import io

import pytest

from annor_web.admin import tree
from annor_web.library.models import Photo, WordChoice

KEYWORDS = {"cat": "tiger", "coffee": "factory", "rocket": "tulip", "motorcycle": "cars"}


@pytest.fixture
def photos(shared):
    return {name.removesuffix("0.jpg"): pk for name, pk in shared(KEYWORDS).items()}


def tagged(person, query):
    hits = person.get("/api/v1/search", {"q": query, "origin": "people"}).json()["results"]
    return [hit["file"].removesuffix("0.jpg") for hit in hits]


def parents(admin):
    return {each["word"]: each["parent"] for each in admin.results("/vocabulary/tree")}


def move(admin, word, under):
    return admin.call("put", f"/vocabulary/parents/{word}", under=under)


def test_a_broad_word_finds_its_kinds_and_says_why(member, photos):
    unlabelled = member.upload("cat", 2)
    first, second = member.results("/search?q=animal")
    assert (first["id"], first["why"][0]["note"]) == (photos["cat"], "tiger is a kind of animal")
    assert (second["id"], second["why"][0]["by"]) == (unlabelled, "suggestion")
    assert second["why"][0]["note"].endswith("is a kind of animal")
    assert [hit["id"] for hit in member.results("/search?q=carnivores")] == [photos["cat"], unlabelled]
    assert member.results("/search?q=automobile")[0]["why"][0]["note"] == "cars is another word for automobile"
    assert (tagged(member, "plant"), tagged(member, '"animal"')) == (["rocket"], [])
    assert {hit["id"] for hit in member.results("/search?q=-animal")} == {*photos.values()} - {photos["cat"]}
    assert member.results("/search?q=furniture") == []


def test_a_narrower_tag_overrules_silence_but_not_a_rejection(member, shared):
    photos = shared({"coffee": "animal", "cat": "tiger", "rocket": "launch"})
    assert tagged(member, "animal") == ["coffee", "cat"]
    member.answer(photos["cat0.jpg"], "animal", False)
    assert (tagged(member, "animal"), sorted(tagged(member, "-animal"))) == (["coffee"], ["cat", "rocket"])


def test_an_admin_changes_a_sense_and_moves_a_word(admin, member, photos):
    place = admin.call("put", "/vocabulary/senses/tiger", sense="tiger.n.01").json()
    assert (place["chosen"], tagged(member, "animal"), tagged(member, "person")) == (True, [], ["cat"])
    assert admin.call("put", "/vocabulary/senses/tiger", sense="tiger.n.09").status_code == 400
    admin.call("delete", "/vocabulary/senses/tiger")
    move(admin, "tiger", "mascots")
    assert (parents(admin)["tiger"], tagged(member, "mascot"), tagged(member, "animal")) == ("mascots", ["cat"], [])
    assert "cycle" in move(admin, "mascots", "tiger").json()["detail"]
    assert "a kind of it" in move(admin, "plant", "tulip").json()["detail"]
    admin.call("delete", "/vocabulary/parents/tiger")
    assert (tagged(member, "animal"), move(member, "tiger", "x").status_code) == (["cat"], 403)


def test_a_hierarchy_is_imported_whole_or_not_at_all(admin, member, photos):
    def send(text):
        return admin.post("/api/v1/vocabulary/tree", {"file": io.BytesIO(text.encode())})

    assert send("Ours > Works > Factory\nOurs > Cars").json() == {"words": 3, "moved": 3}
    assert send("x > tulip\nfactory > ours").status_code == 400
    assert (sorted(tagged(member, "ours")), WordChoice.objects.count()) == (["coffee", "motorcycle"], 3)
    assert b'data-word="works"' in admin.get("/words/tree?word=cars").content


def test_renames_and_merges_carry_choices(admin, member, photos):
    admin.call("put", "/vocabulary/senses/tiger", sense="tiger.n.02")
    admin.call("post", "/vocabulary/rename", word="tiger", to="tigre")
    assert tagged(member, "animal") == ["cat"]
    for word, under in (("tulip", "cars"), ("cars", "factory"), ("factory", "ours")):
        move(admin, word, under)
    admin.call("post", "/vocabulary/rename", word="factory", to="cars", confirm=True)
    admin.call("post", "/vocabulary/rename", word="ours", to="mine")
    assert parents(admin) == {"tulip": "cars", "cars": "mine", "mine": None, "tigre": None}


def test_private_words_change_no_one_elses_senses(admin, member, other, shared):
    shared({"cat": "crane;heron;stork"})
    for shot in range(4):
        photo = member.upload("rocket", shot)
        for word in ("crane", "hoist", "winch"):
            member.answer(photo, word)
    assert ("cat" in tagged(member, "lifting device"), tagged(other, "lifting device")) == (True, [])
    admin.answer(admin.upload("coffee"), "quorvex")
    move(admin, "heron", "quorvex")
    assert (tagged(admin, "quorvex"), tagged(other, "quorvex")) == (["coffee", "cat"], [])


def test_disa_reads_captions_and_follows_an_admins_moves(admin, member, shared):
    from annor_web.library.changes import announce

    example = Photo.objects.get(pk=shared({"cat": "", "coffee": "cup"}, complete=False)["cat0.jpg"])
    photo = member.upload("cat", 1)

    def tags():
        return {each["tag"] for each in member.get(f"/api/v1/photos/{photo}?method=disa").json()["tags"]}

    assert tags() == set()
    announce(example, caption="A sleepy kitten called Quorvex.")
    assert {"kitten", "quorvex", "animal"} <= tags()
    move(admin, "quorvex", "family")
    assert "family" in tags()


def test_a_tree_has_at_most_thirty_levels(admin):
    tree.move(None, {f"level {number + 1}": f"level {number}" for number in range(1, 30)})
    assert admin.results("/vocabulary/tree")[-1]["depth"] == 29
    assert "more than 30 levels" in admin.call("put", "/vocabulary/parents/deeper", under="level 30").json()["detail"]
