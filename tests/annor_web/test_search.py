import io
from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annor_web.library.changes import announce
from annor_web.library.models import Dataset, Photo, WordRule
from annor_web.search import finding, shelves
from annor_web.tagging import knowledge
from annor_web.tagging.models import Generation
from annotation.search import ranking
from tests.photos import jpeg
from tests.shapes import region


def ask(person, q="", **address):
    response = person.get("/api/v1/search", {"q": q, **address})
    assert response.status_code == 200, response.content
    return response.json()


def files(person, q="", **address):
    return [hit["file"] for hit in ask(person, q, **address)["results"]]


def why(person, q="", **address):
    return [[reason["by"] for reason in hit["why"]] for hit in ask(person, q, **address)["results"]]


def teach(person, tag, present=(), absent=()):
    return person.call("post", "/labels", tag=tag, present=present, absent=absent)


def reviewed(person):
    """The photos that the review queue asks about, by word."""
    asked, path = {}, "/api/v1/review"
    while path:
        turn = person.get(path).json()
        asked[turn["word"]], path = {hit["id"] for hit in turn["results"]}, turn["next"]
    return asked


@pytest.fixture
def own(member):
    """The member's photos by subject, under names that give nothing away."""
    ids = {subject: member.upload(subject) for subject in ("cat", "coffee", "rocket", "motorcycle")}
    for number, photo in enumerate(Photo.objects.order_by("pk")):
        announce(photo, name=f"{number}.jpg")
    return ids


CAT, COFFEE, ROCKET, MOTORCYCLE = (f"{number}.jpg" for number in range(4))


def test_words_descriptions_and_operators_need_no_labels(member, own):
    assert (files(member, "Cats"), why(member, "cats")) == ([CAT], [["suggestion"]])
    assert files(member, "a red motorcycle parked in a garage") == [MOTORCYCLE]
    assert set(files(member, "cat OR coffee")) == {CAT, COFFEE}
    assert files(member, "cat OR coffee -coffee") == [CAT]
    assert files(member, "-cat") == [MOTORCYCLE, ROCKET, COFFEE]
    assert files(member) == [MOTORCYCLE, ROCKET, COFFEE, CAT]


def test_a_hit_shows_its_photo_as_the_library_does(member, own):
    assert [hit["photo"] for hit in ask(member)["results"]] == member.results("/photos")


def test_a_new_index_is_searched_without_reading_the_records_again(member, own, monkeypatch):
    member.answer(own["rocket"], "launch")
    before = ask(member, "cat OR launch")
    member.answer(own["cat"], "tom")  # Leaves a row that is out of date.
    ask(member)
    Generation.objects.update(edition=1)
    monkeypatch.setattr(shelves, "_entries", lambda photos: pytest.fail("It read them") if photos else [])
    assert [hit["id"] for hit in ask(member, "cat OR launch")["results"]] == [hit["id"] for hit in before["results"]]


def test_completion_ignores_accents_and_knows_datasets_that_do_not_teach(member, own):
    teach(member, "crème-brûlée", [own["coffee"]])
    Dataset.objects.update(teaches=False)
    for typed in ("creme", "BRÛL", "crème b"):
        assert member.results(f"/words?q={typed}")[0] == {"tag": "crème-brûlée", "photos": 1}


def test_nothing_found_is_an_answer(member, own):
    for absent in ("elephant", "children playing on a beach", "cat, rocket"):
        assert ask(member, absent) | {"word": None} == ask(member, "999")
        assert files(member, absent) == []
    assert len(files(member, "elephant", closest=True)) == 4


def test_tags_outrank_texts_which_outrank_guesses(member, own):
    member.answer(own["rocket"], "cats")
    announce(Photo.objects.get(pk=own["coffee"]), caption="The CAT’s café")
    assert files(member, "cat") == [ROCKET, COFFEE, CAT]
    assert why(member, "cat") == [["correction"], ["caption"], ["suggestion"]]
    assert (ask(member, "cat")["tagged"], files(member, "cafe cat")[0]) == (1, COFFEE)
    member.answer(own["coffee"], "cats", False)
    assert files(member, "cat") == [ROCKET, CAT]
    assert why(member, "3.JPG") == [["file"]]


def test_a_word_of_a_longer_tag_matches_unless_the_tag_is_asked_for(member, own):
    member.answer(own["rocket"], "project falcon")
    member.answer(own["coffee"], "project kestrel")
    assert why(member, "project") == [["part"], ["part"]]
    assert files(member, '"project falcon"') == files(member, "project falcons") == [ROCKET]


def test_aliases_match_and_hidden_words_are_not_guessed(member, own):
    WordRule.objects.bulk_create([WordRule(word="moggy", means="cat"), WordRule(word="rocket")])
    assert (files(member, "moggies"), files(member, "rocket")) == ([CAT], [])


def test_a_members_own_spelling_is_found_though_it_is_an_alias_elsewhere(member, own, shared):
    shared({"astronaut": "cattle"})
    teach(member, "cow", [own["rocket"]])
    teach(member, "box", [own["coffee"]])
    WordRule.objects.bulk_create([WordRule(word="cow", means="cattle"), WordRule(word="boxes", means="cattle")])
    for query in ("cow", "cows", '"cow"', "cattle"):
        assert files(member, query, origin="people") == ["astronaut0.jpg", ROCKET]
    assert files(member, "box", origin="people") == [COFFEE]


def test_a_renamed_starter_word_is_found_and_reviewed_under_its_new_name(member, own):
    WordRule.objects.create(word="cat", means="quorvex")
    assert "quorvex" in member.tags(own["cat"])
    assert files(member, "quorvex") == files(member, '"quorvex"') == files(member, "cat") == [CAT]
    assert {"cat", "quorvex"} & reviewed(member).keys() == {"quorvex"}
    WordRule.objects.create(word="quorvex")
    assert files(member, "quorvex") == files(member, "cat") == []


def test_small_talk_round_a_word_changes_nothing(member, own):
    teach(member, "cat", [own["rocket"]], [own["cat"]])
    for query in ("a cat", "photos of cats", "pictures of my cat", "cat AND NOT coffee", "cat but not coffee"):
        assert ask(member, query)["results"] == ask(member, "cat")["results"], query


def test_an_exclusion_takes_a_whole_tag(member, own):
    teach(member, "snow", list(own.values()))
    teach(member, "polar bear", [own["rocket"]], [own[each] for each in ("cat", "coffee", "motorcycle")])
    assert files(member, "snow without polar bears") == files(member, "snow -polar bear") == [MOTORCYCLE, COFFEE, CAT]


def test_the_count_of_tagged_photos_follows_the_origin(member, own):
    teach(member, "cat", [own["rocket"]])
    counts = [ask(member, "cat", origin=origin)["tagged"] for origin in ("correction", "import", "suggestion")]
    assert counts == [1, 0, 0]


def test_nobody_waits_while_the_network_reads_a_query(member, own, network, monkeypatch):
    embed, locked = network.embed_text, []
    monkeypatch.setattr(network, "embed_text", lambda text: locked.append(shelves._lock.locked()) or embed(text))
    teach(member, "quorvex", [own["cat"]])
    assert files(member, "a red motorcycle parked in a garage OR quorvex") == [CAT, MOTORCYCLE]
    assert set(locked) == {False}


def test_nobody_waits_while_the_network_reads_a_new_tag(member, own, network, monkeypatch):
    embed, locked = network.embed_text, []
    monkeypatch.setattr(network, "embed_text", lambda text: locked.append(knowledge._lock.locked()) or embed(text))
    member.answer(own["cat"], "quorvex")
    assert set(locked) == {False}


def test_a_complete_dataset_is_not_second_guessed(member, shared):
    shared({"cat": "pet", "coffee": "cat"})
    Photo.objects.update(name="x")
    assert why(member, "cat") == [["import"]]


def test_filters(member, own, shared):
    shared({"astronaut": "suit"})
    member.call("put", f"/photos/{own['rocket']}/regions", regions=[region("suit")])
    announce(Photo.objects.get(pk=own["cat"]), taken=datetime(2020, 5, 17, 23, 59, tzinfo=UTC))
    assert files(member, dataset="shared") == files(member, "suit", origin="import") == ["astronaut0.jpg"]
    assert files(member, regions=True) == files(member, origin="correction") == [ROCKET]
    assert files(member, origin="suggestion", regions=False) == [MOTORCYCLE, COFFEE, CAT]
    assert files(member, after="2020-05-17", before="2020-05-17") == files(member, before="2021-01-01") == [CAT]
    assert files(member, "cat", after="2020-05-18") == []


def test_by_photo_and_by_file(member, own):
    twin, file = member.upload("cat", 1), io.BytesIO(jpeg("cat", 2))
    assert files(member, like=own["cat"]) == ["cat1.jpg"]
    first = member.post("/api/v1/search?limit=1", {"file": file}).json()
    second = member.get(first["next"]).json()
    assert {first["results"][0]["id"], second["results"][0]["id"]} == {twin, own["cat"]}
    assert (len(files(member, like=first["like"])), Photo.objects.count()) == (2, 5)
    assert files(member, "coffee", like=own["cat"]) == []


def test_teaching_a_word_changes_the_next_search_and_can_be_undone(member, own):
    twin = member.upload("cat", 1)
    assert files(member, "quorvex") == []
    taught = teach(member, " Quorvex", [own["cat"]], [own["coffee"]]).json()
    assert (taught["tag"], why(member, "quorvex")) == ("quorvex", [["correction"], ["suggestion"]])
    assert "quorvex" in member.tags(twin)
    assert teach(member, "quorvex", [own["cat"]]).json()["labels"] == []
    assert member.call("post", "/labels/undo", labels=taught["labels"]).status_code == 204
    assert files(member, "quorvex") == []


def test_a_lesson_is_saved_whole_or_not_at_all(member, other, own):
    mine = other.upload("cat")
    assert teach(other, "x", [mine, own["cat"]]).status_code == 404
    assert teach(other, "x", [mine], [mine]).status_code == teach(other, " ", [mine]).status_code == 400
    assert files(other, origin="people") == []
    other.call("post", "/labels/undo", labels=teach(member, "x", [own["cat"]]).json()["labels"])
    assert files(member, origin="people") == [CAT]


def test_the_review_queue_asks_only_what_nobody_has_answered(member, own):
    twin = member.upload("cat", 1)
    teach(member, "quorvex", [own["cat"]])
    turn = member.get("/api/v1/review").json()
    assert (turn["word"], turn["results"][0]["id"]) == ("quorvex", twin)
    assert own["cat"] not in [hit["id"] for hit in turn["results"]]
    teach(member, "quorvex", [twin], [own[other] for other in ("coffee", "rocket", "motorcycle")])
    assert {"quorvex", "rocket"} & reviewed(member).keys() == {"rocket"}


def test_the_review_queue_asks_about_a_private_word_on_private_photos_only(member, own, shared):
    public, twin = shared({"cat": "pet"}, shots=(2,), complete=False)["cat2.jpg"], member.upload("coffee", 1)
    teach(member, "quorvex", [own["cat"], own["coffee"]])
    asked = reviewed(member)
    assert (twin in asked["quorvex"], public in asked["quorvex"]) == (True, False)


def test_the_review_queue_skips_no_word_when_answers_change_their_order(member, own):
    member.upload("cat", 1), member.upload("coffee", 1)
    teach(member, "quorvex", [own["cat"]])
    teach(member, "zilth", [own["coffee"]])
    first = member.get("/api/v1/review").json()
    teach(member, "quorvex", absent=[own["rocket"]])
    assert [first["word"], member.get(first["next"]).json()["word"]] == ["quorvex", "zilth"]


def test_the_review_queue_starts_with_the_words_that_the_member_taught(member, own, shared):
    shared({"cat": "2006;animal"}, shots=(2,), complete=False)
    teach(member, "zilth", [own["coffee"]], [own["rocket"]])
    member.upload("coffee", 1)
    words = list(filter(None, reviewed(member)))
    assert (words[:2], "2006" in words) == (["zilth", "animal"], False)


@pytest.mark.parametrize("word", ["\u200b", "\x01"])
def test_reviewing_what_is_no_word_gets_a_plain_message(member, word):
    assert member.get("/api/v1/review", {"word": word}).status_code == 400


def test_related_words_narrow_a_search(member, shared):
    shared({"cat": "pet;indoors;photo", "coffee": "drink;indoors;photo", "rocket": "sky;photo"}, shots=(0, 1))
    assert member.get("/api/v1/search/related?q=indoors").json()["results"] == ["drink", "pet"]


def test_changes_show_in_the_next_search(member, own):
    assert files(member, "cat") == [CAT]
    member.delete(f"/api/v1/photos/{own['cat']}")
    waiting = member.send(jpeg("cat", 1), "tom.jpg").json()["id"]
    assert (files(member, "cat"), files(member, "tom")) == ([], ["tom.jpg"])
    assert "1 photo is not in the index" in ask(member)["notice"]
    assert member.get("/api/v1/search", {"like": waiting}).status_code == 400
    member.upload("coffee", 1)
    assert (files(member, "cat"), ask(member)["notice"]) == (["tom.jpg"], "")


def test_a_first_photo_that_lands_during_a_search_is_found_once(member):
    photo = member.upload("cat")
    revision = Dataset.objects.get().revision
    Dataset.objects.update(revision=0)  # As the search read it, just before the photo came.
    ask(member)
    Dataset.objects.update(revision=revision)
    assert [hit["id"] for hit in ask(member)["results"]] == [photo]


def test_pages_give_every_hit_once_in_any_size_of_round(member, own, monkeypatch):
    for shot in range(1, 6):
        photo = member.upload("cat", shot)
        announce(Photo.objects.get(pk=photo), name="x" if shot % 2 else "cat")
    everything = ask(member, "cat OR coffee")["results"]
    monkeypatch.setattr(ranking, "ROUND", 2)
    page, paged = {"next": "/api/v1/search?q=cat+OR+coffee&limit=3"}, []
    while page["next"]:
        page = member.get(page["next"]).json()
        paged += [hit["id"] for hit in page["results"]]
    assert len(paged) == 7
    assert sorted(paged) == sorted(hit["id"] for hit in everything)
    assert finding.photo_ids(member.user, "q=cat+OR+coffee") == [hit["id"] for hit in everything]


@pytest.mark.parametrize("who", ["other", "admin"])
def test_anothers_private_photos_leave_a_search_identical(request, member, shared, who):
    client = request.getfixturevalue(who)
    shared({"cat": "pet", "coffee": "drink"}, shots=(3,))
    mine = client.upload("cat", 2)

    def answers():
        paths = ("search?q=pet", "search?q=quorvex&closest=1", f"search?like={mine}", "search/related", "review")
        return [client.get(f"/api/v1/{path}").json() for path in paths]

    before = answers()
    photos = [member.upload("cat", shot) for shot in range(2)]
    teach(member, "quorvex", photos)
    teach(member, "pet", absent=photos)
    assert answers() == before
    assert client.get("/api/v1/search", {"like": photos[0]}).status_code == (200 if who == "admin" else 404)


def test_the_queries_do_not_grow_with_the_hits(member, herd):
    def count(photos):
        ids = [photo.pk for photo in herd(photos)]
        with CaptureQueriesContext(connection) as queries:
            teach(member, "ox", ids)
            assert len(files(member, "ox")) >= photos
        return len(queries)

    count(1)
    assert count(2) == count(50)


@pytest.mark.parametrize("tag", ['<script>alert("x")</script>', "'; drop table x; --", "-5 or less", "🐈", "c++", "猫"])
def test_any_tag_stays_text_and_is_found_as_typed(member, own, tag):
    teach(member, tag, [own["rocket"]])
    assert why(member, tag)[0] == ["correction"]


@pytest.mark.parametrize(
    "address",
    [
        {"q": "a" * 10_000},
        {"q": " or ".join(f"x{number}" for number in range(40))},
        {"q": "\x00"},
        {"like": "x" * 100},
        {"after": "yesterday"},
        {"after": "2021-01-01", "before": "2020-01-01"},
        {"cursor": "9"},
        {"limit": 501},
    ],
)
def test_a_bad_search_gets_a_plain_message(member, address):
    response = member.get("/api/v1/search", address)
    assert (response.status_code, response.json()["detail"][-1]) == (400, ".")


def test_odd_searches_get_an_answer(member, own):
    for q in ('"', '"cat', "-", "or", "🦄🦄", "مرحبا", "%_*", "the", "." * 500):
        assert isinstance(files(member, q), list)
    assert files(member, like="A" * 1024, cursor="1-9999-99999") == []
