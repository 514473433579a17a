import pytest
import shapely

from annor_web.jobs import runner
from annor_web.jobs.models import Job
from annor_web.labelling.models import Task
from annor_web.library.models import Photo
from annotation.regions.geometry import iou, parse, to_geojson
from indexing.networks.dino import shared_dino
from indexing.networks.sam import shared_sam
from tests.scene import MOVED_RING, MOVED_SLAB, RING, SLAB, rearranged_jpeg, scene_jpeg

TRUTH = [{"tag": "ring", "geometry": to_geojson(RING)}, {"tag": "slab", "geometry": to_geojson(SLAB)}]


@pytest.fixture
def start(admin, crowd):
    """Starts a campaign on one photo. Another, which teaches, has the same things outlined in other places."""
    shared_sam().compile()
    shared_dino().compile()

    def launch(teach=True, **settings):
        photo = admin.send(scene_jpeg()).json()["id"]
        given = {"name": "Shapes", "dataset": "admin’s uploads", "words": ["ring", "slab"], "proposals": True}
        given |= {"workers": [each.user.name for each in crowd], "workers_per_photo": 2}
        campaign = admin.call("post", "/campaigns", **given | settings).json()["id"]
        if teach:
            teacher = admin.send(rearranged_jpeg()).json()["id"]
            drawn = [
                each | {"geometry": to_geojson(to)} for each, to in zip(TRUTH, (MOVED_RING, MOVED_SLAB), strict=True)
            ]
            admin.call("put", f"/photos/{teacher}/regions", regions=drawn)
            Photo.objects.filter(pk=teacher).update(described=True)  # Or it would be suspected of being a copy.
        Job.objects.exclude(kind="foresee").delete()
        return campaign, photo

    return launch


def take(worker, campaign):
    assignment = worker.take(campaign)
    runner.drain()
    return worker.get(f"/api/v1/assignments/{assignment['id']}").json()


def test_proposals_are_sharp_and_each_region_records_how_it_was_made(admin, crowd, start):
    campaign, photo = start()
    first, second = (take(worker, campaign) for worker in crowd[:2])
    ring, slab = sorted(first["proposals"], key=lambda each: each["tag"])
    assert iou(parse(slab["geometry"]), SLAB) > 0.95
    assert iou(parse(ring["geometry"]), RING) > 0.75

    # The first claims less than they did, and the second more.
    crowd[0].submit(first, {"tag": "slab", "geometry": slab["geometry"]}, TRUTH[0])
    crowd[1].submit(second, slab, ring | TRUTH[0])
    assert admin.get(f"/api/v1/campaigns/{campaign}/statistics").json()["made"] == {
        "drawn": 1,
        "assisted": 1,
        "accepted": 2,
    }
    workers = sorted(
        admin.get(f"/api/v1/campaigns/{campaign}/workers").json()["results"], key=lambda each: each["name"]
    )
    assert [(each["assisted"], each["accepted"]) for each in workers] == [(0, 1), (1, 1), (0, 0)]
    assert {each["tag"]: each["made"] for each in admin.regions(photo)} == {"ring": "drawn", "slab": "accepted"}
    assert "2 proposals left unchanged" in admin.get(f"/campaigns/{campaign}").text


@pytest.mark.parametrize("teach", [False, True])
def test_a_gold_photos_own_answers_do_not_shape_its_proposals(admin, crowd, start, teach):
    campaign, photo = start(teach)
    before = take(crowd[0], campaign)["proposals"]
    admin.call(
        "put",
        f"/photos/{photo}/regions",
        regions=[{"tag": "slab", "geometry": to_geojson(shapely.box(0, 0, 500, 500))}],
    )
    admin.call("patch", f"/tasks/{Task.objects.get().pk}", gold=True)
    # A gold photo comes only in place of an ordinary one, so an open lease on it is asked again.
    Task.objects.get().assignments.update(proposals=None)
    assert Task.objects.get().gold
    assert take(crowd[0], campaign)["proposals"] == before
    assert bool(before) == teach


def test_without_the_option_nothing_is_proposed_or_queued(crowd, start):
    campaign, _ = start(proposals=False)
    assert crowd[0].take(campaign)["proposals"] == []
    assert not Job.objects.filter(kind="propose").exists()


def test_without_the_weights_work_goes_on_and_the_admin_is_told(admin, crowd, start, monkeypatch, tmp_path):
    campaign, _ = start()
    monkeypatch.setenv("ANNOR_WEIGHTS", str(tmp_path))
    monkeypatch.setenv("ANNOR_CACHE", str(tmp_path))
    assert take(crowd[0], campaign)["proposals"] == []
    assert "has no dinov2-small/model.safetensors" in admin.get(f"/campaigns/{campaign}").text
