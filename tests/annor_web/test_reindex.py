import pytest

from annor_web.jobs import runner
from annor_web.library import files
from annor_web.library.models import Label, Photo
from annor_web.tagging import generations
from annor_web.tagging import reindex as reindexing
from annor_web.tagging.parts import PARTS
from annor_web.tagging.taggers import tagger
from tests.photos import jpeg


@pytest.fixture(autouse=True)
def _no_grace(monkeypatch):
    monkeypatch.setattr(reindexing, "GRACE", 0)


def indexed(generation=None):
    return [tagger(part.method, generation).indexed() for part in PARTS]


def test_a_reindex_gives_the_same_answers_and_drops_the_old_generation(member, shared):
    shared({"cat": "quorvex", "coffee": "drink"}, shots=(2, 4))
    photo = member.upload("cat")
    member.answer(photo, "mine")

    def state():
        answers = [member.get(f"/api/v1/photos/{photo}?method={method}").json() for method in ("auto", "annor-lg")]
        return answers, list(Label.objects.values()), indexed()

    old, before = generations.serving(), state()
    outcome = reindexing.reindex()
    assert (outcome.indexed, outcome.switched, generations.serving().pk) == (5, True, outcome.generation)
    assert state() == before
    assert indexed(old) == [set(), set()]


def test_photos_that_come_and_go_during_a_reindex_are_followed(member):
    first, second, third = (member.upload("cat", shot) for shot in range(3))
    waiting, old, added = member.send(jpeg("rocket")).json()["id"], generations.serving(), []

    def meanwhile(done, _):
        assert generations.serving() == old
        if done == 1:
            member.delete(f"/api/v1/photos/{second}")
            added.append(member.upload("coffee"))
            assert "coffee" in member.tags(added[0])

    assert reindexing.reindex(meanwhile).switched
    runner.drain()
    assert indexed() == [{first, third, waiting, *added}] * 2


def test_it_does_not_switch_to_an_index_that_lacks_a_photo(member, settings):
    kept, lost = member.upload("cat"), member.upload("coffee")
    (settings.MEDIA_ROOT / files.name_of(Photo.objects.get(pk=lost).key, files.ORIGINAL)).unlink()
    outcome = reindexing.reindex()
    assert (outcome.switched, [each.file for each in outcome.skipped]) == (False, ["coffee0.jpg"])
    assert "coffee" in member.tags(lost)

    member.delete(f"/api/v1/photos/{lost}")
    resumed = reindexing.reindex()
    assert (resumed.generation, resumed.indexed, resumed.switched) == (outcome.generation, 0, True)
    assert indexed() == [{kept}] * 2
