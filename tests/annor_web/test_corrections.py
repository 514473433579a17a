from urllib.parse import quote

import pytest

from annor_web.jobs import runner
from annor_web.library.demo import load_demo
from annor_web.library.models import Dataset, Label, Photo


def test_an_added_word_is_suggested_at_once_with_its_evidence(member):
    example, similar, unlike = member.upload("rocket"), member.upload("rocket", 1), member.upload("cat")
    added = member.answer(example, "Project Kestrel").json()["tags"][0]
    assert (added["tag"], added["origin"], added["author"]) == ("project kestrel", "correction", "member")
    assert [each["photo"] for each in member.tags(similar)["project kestrel"]["evidence"]] == [example]
    assert "project kestrel" not in member.tags(unlike)


def test_a_rejection_teaches_and_can_be_undone(member):
    photo, similar = member.upload("cat"), member.upload("cat", 1)
    before = member.photo(photo), member.photo(similar)
    assert [each["tag"] for each in member.answer(photo, "cat", False).json()["rejected"]] == ["cat"]
    assert "cat" not in member.tags(photo) | member.tags(similar)
    member.delete(f"/api/v1/photos/{photo}/tags/cat")
    assert (member.photo(photo), member.photo(similar)) == before
    assert Label.objects.get().withdrawn


def test_unconfirmed_suggestions_teach_nothing(member):
    photo = member.upload("cat")
    before = member.photo(photo)
    member.photo(member.upload("cat", 1))
    assert member.photo(photo) == before


def test_a_correction_outranks_an_import_even_a_later_one(member, shared):
    photo = shared({"cat": "pet"})["cat0.jpg"]
    member.answer(photo, "pet", False)
    member.answer(photo, "dog", False)
    shared({"cat": "pet;dog"})
    assert not {"pet", "dog"} & set(member.tags(photo))
    member.delete(f"/api/v1/photos/{photo}/tags/pet")
    assert member.tags(photo)["pet"]["origin"] == "import"


def test_undo_withdraws_only_ones_own_correction(member, other, shared):
    photo = shared({"cat": "pet"})["cat0.jpg"]
    member.answer(photo, "tabby")
    other.delete(f"/api/v1/photos/{photo}/tags/tabby")
    assert other.tags(photo)["tabby"]["author"] == "member"


def test_repeating_an_answer_or_an_import_changes_nothing(member, shared):
    photo = shared({"cat": "pet"})["cat0.jpg"]
    member.answer(photo, "tabby")
    before = list(Label.objects.values()), list(Dataset.objects.values())
    member.answer(photo, "Tabby")
    shared({"cat": "pet"})
    assert (list(Label.objects.values()), list(Dataset.objects.values())) == before


@pytest.mark.parametrize("word", ["ac/dc", "<b>x</b>", "'; drop table x--", "50% off?", "猫 🐈"])
def test_any_text_can_be_a_tag(member, word):
    photo = member.upload("cat")
    member.answer(photo, quote(word, safe=""))
    assert member.tags(photo)[word]["score"] == 1


@pytest.mark.parametrize(
    ("word", "body", "kind"),
    [("x" * 101, {"present": True}, "json"), ("x", {}, "json"), ("x", [], "json"), ("x", {"a": 1}, "multipart")],
)
def test_a_bad_answer_is_refused_and_stores_nothing(member, word, body, kind):
    response = member.put(f"/api/v1/photos/{member.upload('cat')}/tags/{word}", body, format=kind)
    assert (response.status_code, Label.objects.count()) == (400, 0)


def test_completion_puts_words_in_use_first(member):
    member.answer(member.upload("cat"), "my cathedral trip")
    words = [each["tag"] for each in member.get("/api/v1/words?q=Cath").json()["results"]]
    assert words == ["my cathedral trip", "cathedral"]


def test_the_demo_teaches_nothing_and_can_be_removed(admin, settings):
    photo = admin.upload("motorcycle")
    before = admin.photo(photo)
    load_demo()
    load_demo()
    runner.drain()
    demo = Dataset.objects.get(name="Demo photos")
    admin.answer(demo.photos.get(name="motorcycle_left.png").pk, "quorvex")
    assert demo.photos.filter(status="ready").count() == 12
    assert admin.photo(photo) == before
    assert admin.delete(f"/api/v1/datasets/{demo.pk}").status_code == 204
    assert Photo.objects.get().pk == photo
    admin.delete("/api/v1/bin")
    assert len(list(settings.MEDIA_ROOT.glob("originals/*/*"))) == 1


def test_a_private_word_is_not_offered_on_a_shared_photo_where_answering_would_publish_it(member, shared):
    photo, own = shared({"cat": "pet"})["cat0.jpg"], member.upload("cat", 1)
    member.answer(member.upload("cat", 2), "quorvex")
    assert "quorvex" in member.tags(own)
    assert "quorvex" not in str(member.photo(photo))


def test_importing_a_corrected_table_replaces_its_keywords_and_keeps_corrections(member, shared):
    photo = shared({"cat": "montain;dog"})["cat0.jpg"]
    member.answer(photo, "dog")
    shared({"cat": "mountain"})
    answered = {word: tag["origin"] for word, tag in member.tags(photo).items() if tag["origin"] != "suggestion"}
    assert answered == {"mountain": "import", "dog": "correction"}
    assert Dataset.objects.get(name="shared").exhaustive == ["mountain"]
