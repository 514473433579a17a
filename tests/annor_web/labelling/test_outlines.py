import io

import numpy as np
import pytest
from django.core.files.storage import default_storage
from PIL import ExifTags, Image

from annor_web.jobs import runner
from annor_web.jobs.models import Job, State
from annor_web.labelling import encodings, foresight
from annor_web.labelling.models import Encoding, Task
from annor_web.library import erasure, files, removal
from annor_web.library.models import Dataset, Photo
from annotation.regions.geometry import iou, parse
from indexing.networks.sam import shared_sam
from tests.photos import encode
from tests.scene import DOT, SLAB, scene, scene_jpeg
from tests.shapes import region

CLICK = {"points": [{"x": 800, "y": 400, "inside": True}]}


@pytest.fixture(autouse=True)
def _compiled():
    shared_sam().compile()


@pytest.fixture
def encoded(monkeypatch):
    """Grows with each run of the encoder."""
    runs, encode = [], shared_sam().encode
    monkeypatch.setattr(shared_sam(), "encode", lambda image: runs.append(image) or encode(image))
    return runs


@pytest.fixture
def photo(member):
    return member.send(scene_jpeg()).json()["id"]


@pytest.fixture
def campaign(admin, worker):
    for quality in (90, 91, 92):
        admin.send(scene_jpeg(quality))
    Job.objects.all().delete()  # Their tags are not needed.
    given = {"name": "Shapes", "dataset": "admin’s uploads", "words": ["slab"], "workers": ["worker"]}
    return admin.call("post", "/campaigns", workers_per_photo=1, **given).json()["id"]


def outline(person, photo, **body):
    return person.call("post", f"/photos/{photo}/outline", **body)


def found(person, photo, **body):
    response = outline(person, photo, **body)
    assert response.status_code == 200, response.content
    return parse(response.json()["geometry"])


def is_stored(photo):
    return default_storage.exists(files.name_of(photo.key, files.ENCODING))


def test_a_click_a_box_and_a_view_give_outlines_and_each_part_is_encoded_once(member, photo, encoded):
    assert iou(found(member, photo, **CLICK), SLAB) > 0.95
    assert iou(found(member, photo, points=[], box=[600, 180, 1040, 580]), SLAB) > 0.95
    assert len(encoded) == 1
    view = [370, 650, 470, 730]
    assert member.call("post", f"/photos/{photo}/outline/prepare", view=view).status_code == 204
    assert len(encoded) == 2
    assert iou(found(member, photo, points=[{"x": 420, "y": 690}], view=view), DOT) > 0.85
    assert len(encoded) == 2
    assert member.regions(photo) == []


def test_points_are_in_the_upright_full_size_photo(member):
    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = 6
    scene().resize((2400, 1600)).transpose(Image.Transpose.ROTATE_90).save(file, "JPEG", exif=exif)
    shape = found(member, member.send(file.getvalue()).json()["id"], points=[{"x": 1600, "y": 800}])
    assert shape.bounds == pytest.approx([2 * each for each in SLAB.bounds], abs=15)


def test_bad_input_gets_a_plain_message_before_any_encoding(member, photo, encoded):
    for body, cause in [
        ({}, "Start with a click inside"),
        ({"points": [{"x": 1201, "y": 5}]}, "outside the 1200 × 800 photo"),
        ({"points": [{"x": "NaN", "y": 5}]}, ""),
        ({"points": [{"x": 5}]}, "required"),
        ({"points": [{"x": 5, "y": 5}] * 41}, "40"),
        ({"points": "here"}, "list"),
        ({"box": [5, 5, 5, 5]}, "box is empty"),
        ({"box": [5, 5, 50]}, "four numbers"),
        ({"box": [5, 5, 50, 10**400]}, "too large"),
        (CLICK | {"view": [2000, 0, 3000, 100]}, "view is outside"),
    ]:
        response = outline(member, photo, **body)
        assert (response.status_code, cause in response.json()["detail"]) == (400, True), response.content
    assert not encoded


def test_a_worker_may_outline_only_the_photo_that_they_hold(admin, worker, crowd, campaign):
    assignment = worker.take(campaign)
    held = assignment["photo"]["id"]
    unseen = Photo.objects.exclude(pk=held).first().pk
    assert iou(found(worker, held, **CLICK), SLAB) > 0.95
    assert [outline(who, pk, **CLICK).status_code for who, pk in ((worker, unseen), (crowd[0], held))] == [404, 404]
    worker.submit(assignment, region("slab"))
    assert outline(worker, held, **CLICK).status_code == 404
    assert worker.call("post", f"/photos/{held}/outline/prepare").status_code == 404


def test_photos_are_encoded_before_a_worker_reaches_them_and_the_cache_is_bounded(
    worker, campaign, encoded, monkeypatch
):
    monkeypatch.setattr(foresight, "AHEAD", 1)
    monkeypatch.setattr(encodings, "STORED", 2)
    photos = [task.photo for task in Task.objects.order_by("position")]
    for number, photo in enumerate(photos):
        runner.drain()
        assert is_stored(photo)
        assignment = worker.take(campaign)
        assert worker.call("post", f"/photos/{photo.pk}/outline/prepare").status_code == 204
        assert iou(found(worker, photo.pk, **CLICK), SLAB) > 0.95
        assert len(encoded) == number + 1
        runner.drain()
        worker.submit(assignment, region("slab"))
    assert [is_stored(photo) for photo in photos] == [False, True, True]
    assert Encoding.objects.count() == 2


def test_an_encoding_goes_with_its_photo_even_if_it_comes_late(member, photo, monkeypatch):
    row, encode = Photo.objects.get(pk=photo), shared_sam().encode
    found(member, photo, **CLICK)
    assert is_stored(row)

    def delete_meanwhile(image):
        removal.bin_photos([photo])
        assert outline(member, photo, **CLICK).status_code == 404
        erasure.erase(removal.deleted_photos(), Dataset.objects.none())
        assert not is_stored(row)
        return encode(image)

    monkeypatch.setattr(shared_sam(), "encode", delete_meanwhile)
    encodings.store(row)
    assert (is_stored(row), Encoding.objects.count()) == (False, 0)


def test_without_the_weights_people_are_told_why_and_only_admins_where(admin, worker, campaign, monkeypatch, tmp_path):
    monkeypatch.setenv("ANNOR_WEIGHTS", str(tmp_path))
    monkeypatch.setenv("ANNOR_CACHE", str(tmp_path))
    assignment = worker.take(campaign)
    told, shown = (outline(person, assignment["photo"]["id"], **CLICK) for person in (worker, admin))
    assert (told.status_code, shown.status_code) == (503, 503)
    assert "draw by hand" in told.json()["detail"]
    assert str(tmp_path) not in told.json()["detail"]
    assert "has no sam2.1-hiera-tiny/model.safetensors" in shown.json()["detail"]
    runner.drain()
    assert list(Job.objects.values_list("kind", "state")) == [("foresee", State.FAILED)]
    assert worker.submit(assignment, region("slab")).status_code == 200


def test_a_close_up_and_a_zoomed_outline_have_the_originals_detail(member, other, encoded):
    exif, stripes = Image.Exif(), np.tile(np.uint8([[0, 255]]), (400, 2000))
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "quorvex"
    photo = member.send(encode(Image.fromarray(stripes), exif=exif, quality=95)).json()["id"]
    data = member.get(f"/api/v1/photos/{photo}/close-up").content
    shown = np.asarray(Image.open(io.BytesIO(data)))
    assert (shown.shape, shown.std() > 100, b"quorvex" in data) == ((4000, 400, 3), True, False)
    assert other.get(f"/api/v1/photos/{photo}/close-up").status_code == 404
    member.call("post", f"/photos/{photo}/outline/prepare", view=[0, 0, 256, 256])
    assert encoded[0].size == (256, 256)
