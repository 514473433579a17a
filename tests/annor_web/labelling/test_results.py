import json

import pytest
from shapely import box

from annor_web.exchange.importing.datasets import shared_dataset
from annor_web.exchange.importing.photos import import_photos
from annor_web.jobs import runner
from annor_web.labelling import leases
from annor_web.labelling.models import Assignment, Region, Submission, Task
from annor_web.labelling.regions import import_all
from annor_web.library.models import Label, Photo
from annor_web.tagging.drawings import drawings
from annotation.formats.registry import read_collection
from annotation.regions.answers import Outline
from tests.photos import image, jpeg
from tests.shapes import polygon, region, summary

GOOD, BAD = region(), region(bounds=(40, 40, 95, 75))


@pytest.fixture
def golden(herd, launch):
    """Starts a campaign in which every other photo is gold, with `GOOD` as its answer."""

    def start(workers, **settings):
        for photo in herd(4):
            import_all({(photo, ""): [Outline("cow", box(10, 10, 50, 50))]})
        return launch(workers, photos=6, gold_photos=4, gold_every=2, **settings)

    return start


def test_consensus_becomes_regions_and_tags_once_the_quota_is_met(admin, launch, crowd):
    campaign = launch(crowd, workers_per_photo=3)
    for person, right in zip(crowd, (48, 50, 53), strict=True):
        assert not Region.objects.exists()
        photo = person.label(campaign, region(bounds=(10, 10, right, 50)), absent=["grass"])["photo"]["id"]
    assert summary(admin.regions(photo)) == [("cow", (10, 10, 50, 50))]
    shown = admin.photo(photo)
    assert [(each["tag"], each["origin"]) for each in shown["tags"] + shown["rejected"]] == [
        ("cow", "crowd"),
        ("grass", "crowd"),
    ]


def test_results_teach_the_tagger_at_once(member, worker, shared, launch):
    shared({"rocket": ""})
    similar = member.upload("rocket", 1)
    assert "kestrel" not in member.tags(similar)
    worker.label(launch([worker], dataset="shared", words=["kestrel"]), region("kestrel"))
    assert "kestrel" in member.tags(similar)


def test_a_correction_outranks_the_crowd_and_hides_its_regions(member, launch, worker):
    photo = worker.label(launch([worker]))["photo"]["id"]
    member.answer(photo, "cow", False)
    assert member.regions(photo) == []
    member.delete(f"/api/v1/photos/{photo}/tags/cow")
    assert len(member.regions(photo)) == 1


def test_closing_settles_photos_that_are_short_of_their_quota(admin, launch, worker):
    campaign = launch([worker], workers_per_photo=3)
    photo = worker.label(campaign)["photo"]["id"]
    admin.call("patch", f"/campaigns/{campaign}", state="closed")
    runner.drain()
    assert summary(admin.regions(photo)) == summary([GOOD])


@pytest.mark.parametrize("body", [{"regions": [BAD]}, {"regions": [], "absent": ["cow"]}])
def test_consensus_never_overwrites_imported_regions(admin, herd, launch, worker, body):
    (photo,) = herd(1)
    import_all({(photo, ""): [Outline("cow", box(10, 10, 50, 50))]})
    assignment = worker.take(launch([worker], photos=0))
    assert worker.call("post", f"/assignments/{assignment['id']}/submit", **body).status_code == 200
    assert (summary(admin.regions(photo.pk)), "cow" in admin.tags(photo.pk)) == (summary([GOOD]), True)


def test_gold_is_hidden_scores_workers_and_pauses_the_inaccurate(admin, golden, crowd):
    campaign = golden(crowd[:2], min_accuracy=0.5, workers_per_photo=2, screened_code="OUT")
    seen = [crowd[0].label(campaign, GOOD) for _ in range(6)]
    assert len({str([*each, *each["photo"], each["tags"]]) for each in seen}) == 1
    while crowd[1].take(campaign):
        crowd[1].label(campaign, BAD)
    bad, good = admin.call("get", f"/campaigns/{campaign}/workers").json()["results"]
    assert [(each["gold_photos"], round(each["accuracy"], 1), each["paused"]) for each in (good, bad)] == [
        (3, 1, False),
        (3, 0, True),
    ]
    assert crowd[1].call("get", f"/campaigns/{campaign}/me").json()["standing"]["code"] == "OUT"
    assert not Region.objects.filter(task__gold=True).exists()

    admin.call("patch", f"/campaigns/{campaign}/workers/{bad['id']}", paused=False)
    for _ in range(3):
        crowd[1].label(campaign, BAD)


def test_recomputing_lets_one_accurate_worker_outvote_two_and_then_changes_nothing(admin, golden, crowd):
    campaign = golden(crowd, workers_per_photo=3)
    for person, drawn in zip(crowd, (GOOD, BAD, BAD), strict=True):
        while person.take(campaign):
            person.label(campaign, drawn)
    submissions, states = list(Submission.objects.values()), []
    for _ in range(2):
        assert admin.call("post", f"/campaigns/{campaign}/recompute").status_code == 202
        runner.drain()
        states.append((list(Region.objects.values()), list(Label.objects.values())))
    for task in Task.objects.filter(gold=False):
        assert summary(admin.regions(task.photo_id)) == summary([GOOD])
    assert (states[0], list(Submission.objects.values())) == (states[1], submissions)


def test_review_lists_the_worst_first_and_an_accepted_edit_stands(admin, launch, crowd):
    campaign = launch(crowd[:2], photos=3, workers_per_photo=2)
    for bottom in (40, 20, 50):
        crowd[0].label(campaign)
        crowd[1].label(campaign, region(bounds=(10, 10, 50, bottom)))
    page = admin.get(f"/api/v1/campaigns/{campaign}/tasks?limit=2").json()
    tasks = page["results"] + admin.get(page["next"]).json()["results"]
    assert [each["agreement"] for each in tasks] == [0.25, 0.75, 1]

    admin.call("post", f"/tasks/{tasks[1]['id']}/accept")
    assert admin.get(f"/campaigns/{campaign}/review?task={tasks[1]['id']}").context["task"].pk == tasks[2]["id"]

    worst, path = tasks[0], f"/tasks/{tasks[0]['id']}"
    assert admin.call("patch", path, gold=True).status_code == 400
    assert admin.call("post", f"{path}/accept", version=worst["version"] - 1).status_code == 409
    admin.call("post", f"{path}/accept", regions=[region("grass")], version=worst["version"])
    admin.call("post", f"/campaigns/{campaign}/recompute")
    runner.drain()
    assert [(each["tag"], each["author"]) for each in admin.regions(worst["photo"])] == [("grass", "admin")]
    assert "cow" not in admin.tags(worst["photo"])
    assert len(admin.call("get", f"/campaigns/{campaign}/tasks").json()["results"]) == 1
    assert admin.call("patch", path, gold=True).json()["gold"] is True


def test_sending_back_makes_a_new_revision_and_keeps_the_first(admin, launch, crowd):
    campaign = launch(crowd)
    first = crowd[0].label(campaign, BAD)
    path = f"/assignments/{first['id']}/send-back"
    assert [admin.call("post", path, note="Closer").status_code for _ in range(2)] == [204, 409]
    assert (admin.regions(first["photo"]["id"]), crowd[1].take(campaign)) == ([], None)

    assert crowd[0].submit(first, BAD, revision=1).json()["revision"] == 1  # A late repeat is not the redo.
    again = crowd[0].take(campaign)
    assert (again["revision"], again["note"], summary(again["draft"]["regions"])) == (2, "Closer", summary([BAD]))
    crowd[0].submit(again, GOOD)
    assert [summary(each.regions) for each in Submission.objects.order_by("revision")] == [
        summary([BAD]),
        summary([GOOD]),
    ]
    assert summary(admin.regions(first["photo"]["id"])) == summary([GOOD])
    assert admin.call("get", f"/campaigns/{campaign}/workers").json()["results"][-1]["photos"] == 1


def test_a_member_edits_their_own_regions_and_a_stale_edit_is_refused(member, shared):
    photo = member.upload("cat")
    path = f"/photos/{photo}/regions"
    empty = member.call("get", path).json()["version"]
    saved = member.call("put", path, regions=[region("Tabby", box=True)], version=empty).json()
    assert (saved["results"][0]["box"], member.tags(photo)["tabby"]["origin"]) == (True, "correction")
    assert member.call("put", path, regions=[region("ear")], version=empty).status_code == 409
    both = member.call("put", path, regions=[*saved["results"], region("ear")], version=saved["version"]).json()
    assert both["results"][0] == saved["results"][0]
    assert member.call("put", path, regions=[]).json()["results"] == []
    assert member.call("put", f"/photos/{shared({'cat': 'pet'})['cat0.jpg']}/regions", regions=[]).status_code == 403


def test_coco_imports_once_with_regions_and_tags(admin, tmp_path):
    (tmp_path / "cat.jpg").write_bytes(jpeg("cat"))
    width, height = image("cat").size
    data = {
        "images": [{"id": 1, "file_name": "cat.jpg", "width": width, "height": height}],
        "categories": [{"id": 1, "name": "tabby"}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": each} for each in ([5, 6, 7, 8], [5, 6, 7, 8000])],
    }
    (tmp_path / "instances.json").write_text(json.dumps(data))
    for _ in range(2):
        report = import_photos(read_collection(tmp_path), shared_dataset("cats"), True)
    assert (report.regions, "outside" in report.skipped[0].reason) == (1, True)
    photo = Region.objects.get().photo_id
    assert (summary(admin.regions(photo)), "tabby" in admin.tags(photo)) == ([("tabby", (5, 6, 12, 14))], True)


def test_shapes_too_tangled_to_merge_are_kept_and_go_to_the_top_of_the_review(admin, launch, crowd):
    campaign = launch(crowd[:2], workers_per_photo=2)
    comb = [(n / 10, 1 + n % 2 * 70) for n in range(701)] + [(70, 0), (0, 0)]
    for person, ring in zip(crowd, (comb, [point[::-1] for point in comb]), strict=False):
        person.label(campaign, {"tag": "cow", "geometry": polygon(ring)})
    (task,) = admin.call("get", f"/campaigns/{campaign}/tasks").json()["results"]
    assert (task["agreement"], task["submitted"], admin.regions(task["photo"])) == (0, 2, [])


def accept(admin, **body):
    response = admin.call("post", f"/tasks/{Task.objects.get().pk}/accept", **body)
    assert response.status_code == 200, response.content


def test_accepted_regions_still_teach_that_their_word_is_nowhere_else(admin, launch, worker):
    photo = Photo.objects.get(pk=worker.label(launch([worker]), GOOD, absent=["grass"])["photo"]["id"])
    accept(admin, regions=[BAD, region("goat")])
    assert drawings(photo.dataset_id, [photo.pk])[photo.pk].whole == {"cow"}


def rename(admin, campaign, old, new):
    admin.call("post", f"/campaigns/{campaign}/rename", old=old, new=new)
    runner.drain()


def test_an_answer_with_no_words_does_not_erase_a_result(admin, launch, crowd):
    campaign = launch(crowd)
    slow = crowd[0].take(campaign)
    leases.release(Assignment.objects.all(), Assignment.State.EXPIRED)
    photo = crowd[1].label(campaign)["photo"]["id"]
    assert crowd[0].submit(slow).status_code == 200
    assert summary(admin.regions(photo)) == summary([GOOD])
    assert list(Assignment.objects.order_by("pk").values_list("agreement", flat=True)) == [0, None]


def test_a_photo_has_no_result_while_sent_back_work_leaves_it_short(admin, launch, crowd):
    campaign = launch(crowd[:2], workers_per_photo=2, words=["goat", "dog"])
    first = crowd[0].label(campaign, region("goat"), absent=["dog"])
    photo = crowd[1].label(campaign, region("goat"), region("dog"))["photo"]["id"]
    admin.call("post", f"/assignments/{first['id']}/send-back", note="Again")
    assert (admin.regions(photo), {"goat", "dog"} & admin.tags(photo).keys()) == ([], set())
    assert admin.call("post", f"/tasks/{Task.objects.get().pk}/accept").status_code == 400
    crowd[0].label(campaign, region("goat"))
    assert summary(admin.regions(photo)) == summary([region("goat")])


def test_raising_the_quota_keeps_the_result(admin, launch, crowd):
    campaign = launch(crowd)
    photo = crowd[0].label(campaign)["photo"]["id"]
    admin.call("patch", f"/campaigns/{campaign}", workers_per_photo=3)
    crowd[1].label(campaign)
    assert summary(admin.regions(photo)) == summary([GOOD])


@pytest.mark.parametrize("absent", [[], ["goat"]])
def test_renaming_after_accepting_respells_what_was_approved(admin, launch, worker, absent):
    campaign = launch([worker], words=["gaot", "goat"])
    photo = worker.label(campaign, region("gaot"), absent=absent)["photo"]["id"]
    accept(admin, regions=[BAD | {"tag": "gaot"}])
    rename(admin, campaign, "gaot", "goat")
    assert summary(admin.regions(photo)) == summary([BAD | {"tag": "goat"}])
    assert (admin.tags(photo).keys(), admin.tags(photo)["goat"]["origin"]) == ({"cow", "grass", "goat"}, "correction")


@pytest.mark.parametrize("body", [{"regions": [GOOD]}, {"regions": [], "absent": ["cow"]}])
def test_review_shows_a_managers_own_regions_and_accepting_keeps_them(admin, launch, worker, body):
    assignment = worker.take(launch([worker]))
    photo = assignment["photo"]["id"]
    own = admin.call("put", f"/photos/{photo}/regions", regions=[BAD]).json()["results"]
    worker.call("post", f"/assignments/{assignment['id']}/submit", **body)
    outcome = admin.call("get", f"/tasks/{Task.objects.get().pk}").json()["outcome"]
    assert (summary(outcome["regions"]), outcome["absent"]) == (summary([BAD]), [])
    accept(admin)
    assert admin.regions(photo) == own


def test_crowd_regions_that_an_admin_removed_stay_removed(admin, launch, crowd):
    campaign = launch(crowd)
    photo = crowd[0].label(campaign, GOOD, region("grass"))["photo"]["id"]
    admin.call("put", f"/photos/{photo}/regions", regions=admin.regions(photo)[:1])
    admin.call("patch", f"/campaigns/{campaign}", workers_per_photo=2)
    crowd[1].label(campaign, region(bounds=(10, 10, 52, 50)), region("grass"))
    assert [each["tag"] for each in admin.regions(photo)] == ["cow"]
    rename(admin, campaign, "grass", "lawn")
    assert [each["tag"] for each in admin.regions(photo)] == ["cow"]


def test_deleting_two_campaigns_leaves_the_later_ones_regions(admin, launch, worker):
    for photos, drawn in ((1, BAD), (0, GOOD)):
        campaign = launch([worker], photos=photos)
        photo = worker.label(campaign, drawn)["photo"]["id"]
        admin.call("patch", f"/campaigns/{campaign}", state="closed")
        assert admin.call("delete", f"/campaigns/{campaign}").status_code == 204
    assert summary(admin.regions(photo)) == summary([GOOD])


def test_a_corrected_coco_file_replaces_its_own_regions_only(admin, tmp_path):
    names = ["cat.jpg", "coffee.jpg"]
    for name in names:
        (tmp_path / name).write_bytes(jpeg(name.removesuffix(".jpg")))

    def load(file, *lefts):
        """Gives each photo squares at these places, and returns where the first photo's regions are."""
        data = {
            "images": [{"id": number, "file_name": name} for number, name in enumerate(names)],
            "categories": [{"id": 1, "name": "spot"}],
            "annotations": [
                {"image_id": number, "category_id": 1, "bbox": [left, 0, 5, 5]}
                for number, own in enumerate((lefts, [0]))
                for left in own
            ],
        }
        (tmp_path / file).write_text(json.dumps(data))
        import_photos(read_collection(tmp_path / file), shared_dataset("spots"), True)
        return [bounds[0] for _, bounds in summary(admin.regions(Photo.objects.get(name="cat.jpg").pk))]

    assert load("a.json", 10, 20) == [10, 20]
    assert load("b.json", 20, 30) == [10, 20, 30]
    assert load("a.json", 40) == [20, 30, 40]
    assert load("a.json", 10) == [10, 20, 30]
    assert load("b.json") == [10]
    admin.call("put", f"/photos/{Photo.objects.get(name='cat.jpg').pk}/regions", regions=[])
    assert load("a.json", 10) == []


@pytest.mark.parametrize(
    ("chosen", "warned"),
    [({"gold_photos": 2}, True), ({"gold_photos": 3, "photos_per_worker": 9}, True), ({"gold_photos": 3}, False)],
)
def test_the_campaign_page_says_when_workers_get_too_little_gold_to_be_paused(admin, herd, launch, chosen, warned):
    for photo in herd(3):
        import_all({(photo, ""): [Outline("cow", box(10, 10, 50, 50))]})
    campaign = launch(min_accuracy=0.5, **chosen)
    assert (b"only after three gold photos" in admin.get(f"/campaigns/{campaign}").content) == warned
