import pytest

from annor_web.jobs import runner
from annor_web.jobs.models import Job
from annor_web.labelling.models import Campaign, Region
from annor_web.labelling.regions import import_all
from annor_web.library import respelling
from annor_web.library.models import Dataset, Label, Photo
from annotation.regions.answers import Outline
from tests.photos import jpeg
from tests.shapes import region


def rename(admin, word, to, **more):
    return admin.call("post", "/vocabulary/rename", word=word, to=to, **more)


def listed(admin, query=""):
    return {each["word"]: (each["photos"], each["aliases"]) for each in admin.results(f"/vocabulary?q={query}")}


def test_a_rename_keeps_who_said_what_and_when_and_outlasts_an_import(admin, member, shared):
    keywords = {"cat": "kity", "coffee": "drink"}
    cat, coffee = (pk for _, pk in sorted(shared(keywords).items()))
    member.answer(coffee, "kity", False)
    outlines = [Outline.from_json(region("kity", box=False))]
    import_all({(Photo.objects.get(pk=cat), "file"): outlines})

    def rows():
        return [list(model.objects.order_by("pk").values()) for model in (Label, Region)]

    expected = [[row | {"word": row["word"].replace("kity", "quorvex")} for row in table] for table in rows()]
    assert rename(admin, " Kity", "Quorvex").status_code == 200
    assert (rows(), listed(admin)) == (expected, {"quorvex": (1, ["kity"]), "drink": (1, [])})
    assert {"kity", "quorvex"} & member.tags(member.upload("cat", 1)).keys() == {"quorvex"}

    shared(keywords)
    import_all({(Photo.objects.get(pk=cat), "file"): outlines})
    assert rows() == expected
    shared(keywords, name="another")
    assert [each.exhaustive for each in Dataset.objects.filter(owner=None)] == [["drink", "quorvex"]] * 2
    member.delete(f"/api/v1/photos/{coffee}/tags/kity")
    assert member.said(coffee) == {"drink": True}


def test_a_collision_offers_a_merge_in_which_a_yes_to_either_word_stands(admin, herd):
    both, neither, one = (photo.pk for photo in herd(3))
    admin.answer(both, "cattle")
    for photo in (both, neither):
        admin.answer(photo, "cow", False)
    offer = rename(admin, "cow", "cattle")
    assert (offer.status_code, "Merge" in offer.json()["detail"], admin.said(one)["cow"]) == (409, True, True)
    rename(admin, "cow", "cattle", confirm=True)
    assert [admin.said(photo)["cattle"] for photo in (both, neither, one)] == [True, False, True]
    assert listed(admin, "cow")["cattle"] == (2, ["cow"])


def test_aliases_follow_a_chain_of_renames_and_a_rename_back(admin, herd):
    (photo,) = herd(1)
    assert admin.call("post", "/vocabulary/aliases", alias="grass", word="lawn").status_code == 409
    admin.call("post", "/vocabulary/aliases", alias="a/b <i>", word="cow")
    for word, to in (("cow", "cattle"), ("cattle", "kine"), ("kine", "cow")):
        assert rename(admin, word, to).status_code == 200
    assert listed(admin)["cow"] == (1, ["a/b <i>", "cattle", "kine"])
    assert [each["tag"] for each in admin.results("/words?q=kine")] == ["cow"]
    admin.call("put", f"/photos/{photo.pk}/regions", regions=[region("kine")])
    assert ([each["tag"] for each in admin.regions(photo.pk)], "<i>" in admin.get("/words").text) == (["cow"], False)

    assert admin.call("delete", "/vocabulary/aliases/a%2Fb%20%3Ci%3E").status_code == 204
    admin.answer(photo.pk, "a/b <i>")
    assert set(admin.said(photo.pk)) == {"cow", "grass", "a/b <i>"}


@pytest.mark.parametrize("to", ["", "..", "cow", "COW ", "x" * 101, "a\x07"])
def test_a_bad_new_name_changes_nothing(admin, herd, to):
    herd(1)
    assert rename(admin, "cow", to).status_code == 400
    assert set(Label.objects.values_list("word", flat=True)) == {"cow", "grass"}


def test_a_members_private_words_are_neither_listed_nor_touched(admin, member, other, herd):
    herd(1)
    first, second = (member.send(jpeg("cat", shot)).json()["id"] for shot in range(2))
    own, others = (person.send(jpeg("cat")).json()["id"] for person in (admin, other))
    for person, photo, word in ((member, first, "cow"), (member, first, "quorvex"), (admin, own, "cow")):
        person.answer(photo, word)
    assert listed(admin) == {"cow": (2, []), "grass": (1, [])}
    assert rename(admin, "cow", "quorvex").json()["result"] == {"photos": 2}
    member.answer(second, "cow")
    other.answer(others, "cow")
    assert (member.said(first), member.said(second)) == ({"cow": True, "quorvex": True}, {"cow": True})
    assert admin.said(own) == other.said(others) == {"quorvex": True}

    admin.call("patch", f"/datasets/{member.datasets()['member’s uploads']['id']}", shared=True, confirm=True)
    runner.drain()
    assert member.said(first) == member.said(second) == {"quorvex": True}


def test_a_dataset_shared_while_another_is_being_respelled_is_respelled_too(admin, member):
    photo = member.send(jpeg("cat")).json()["id"]
    member.answer(photo, "kitty")
    rename(admin, "kitty", "cat")
    respelling.request_respelling()

    def share_at_the_end(job):
        respelling.Respell().run(job)
        admin.call("patch", f"/datasets/{Dataset.objects.get().pk}", shared=True, confirm=True)

    runner.run(Job.objects.get(kind="respell", subject=0).pk, share_at_the_end)
    runner.drain()
    assert member.said(photo) == {"cat": True}


def test_a_rename_reaches_the_bin_and_counts_leave_it_out(admin, herd):
    first, second = herd(2)
    admin.call("post", "/bin", photos=[first.pk])
    assert listed(admin)["cow"] == (1, [])
    admin.call("delete", f"/datasets/{second.dataset_id}")
    rename(admin, "cow", "cattle")
    admin.call("post", "/bin/restore", datasets=[second.dataset_id], photos=[first.pk])
    assert listed(admin) == {"cattle": (2, ["cow"]), "grass": (2, [])}
    admin.call("patch", f"/datasets/{second.dataset_id}", teaches=False)
    assert listed(admin) == {"cattle": (2, ["cow"]), "grass": (2, [])}


def test_a_task_that_is_open_during_a_rename_is_accepted_under_the_new_name(admin, launch, worker):
    campaign = launch([worker], photos=3, word_source="fixed", words=["cow"])
    done, open_ = worker.label(campaign), worker.take(campaign)
    rename(admin, "cow", "cattle")
    assert worker.submit(open_, region("cow")).status_code == 200
    runner.drain()
    assert [[each["tag"] for each in admin.regions(one["photo"]["id"])] for one in (done, open_)] == [["cattle"]] * 2
    assert (worker.take(campaign)["tags"], Campaign.objects.get().renamed) == (["cattle"], {"cow": "cattle"})
    assert not Label.objects.filter(word="cow").exists()


def test_a_hidden_word_is_never_suggested_or_completed_and_a_starter_word_can_be_renamed(admin, member):
    photo = member.upload("cat")

    def offered():
        found = member.photo(photo)
        return {each["tag"] for each in found["tags"] + found["maybe"]}, {
            w["tag"] for w in member.results("/words?q=cat")
        }

    assert member.call("put", "/vocabulary/hidden/cat").status_code == 403
    admin.call("put", "/vocabulary/hidden/cat")
    assert ["cat" in words for words in offered()] == [False, False]
    rename(admin, "cat", "katze")
    assert [words & {"cat", "katze"} for words in offered()] == [set(), set()]
    admin.call("delete", "/vocabulary/hidden/katze")
    assert [words & {"cat", "katze"} for words in offered()] == [{"katze"}, {"katze"}]


def test_renaming_an_admins_private_word_shows_it_to_nobody(admin, member, herd):
    (public,) = herd(1)
    own, theirs = (person.send(jpeg("cat")).json()["id"] for person in (admin, member))
    admin.answer(own, "quorvx")
    rename(admin, "quorvx", "quorvex")
    admin.call("post", "/vocabulary/aliases", alias="qx", word="quorvex")
    for person, photo in ((admin, own), (member, theirs), (admin, public.pk)):
        person.answer(photo, "qx")
    assert (admin.said(own), member.said(theirs)) == ({"quorvex": True}, {"qx": True})
    assert ([each["tag"] for each in member.results("/words?q=quor")], "qx" in member.said(public.pk)) == ([], True)


def test_the_counts_of_a_dataset_that_does_not_teach_follow_its_labels(admin, herd):
    def cows():
        return next((each["photos"], each["rejected"]) for each in admin.results("/vocabulary?q=cow"))

    first, second, _ = herd(3)
    admin.call("patch", f"/datasets/{first.dataset_id}", teaches=False)
    assert cows() == (3, 0)
    admin.answer(first.pk, "cow", False)
    assert cows() == (2, 1)
    admin.delete(f"/api/v1/photos/{second.pk}")
    assert cows() == (1, 1)
