"""Whatever geometry the API is sent, it stores a valid shape on the photo or says what is wrong."""

import json

import pytest
import shapely
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from annor_web.labelling.models import Region
from indexing.networks.sam import shared_sam
from tests.photos import encode, image
from tests.shapes import polygon

fuzzing = settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])

# On a coarse grid, edges often touch, overlap and run back on themselves.
near = st.one_of(st.sampled_from(range(0, 90, 20)), st.floats(-2, 82), st.sampled_from([1e-300, 20 + 1e-13]))
odd = st.sampled_from([None, True, "", "nan", "\0", "\ud800", 10**400, 1e308, -1e308, float("inf"), 5e-324])
junk = st.recursive(odd | near, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.just("x"), inner))
rings = st.lists(st.lists(st.tuples(near, near), min_size=3, max_size=8), min_size=1, max_size=3)
shapes = st.one_of(
    st.fixed_dictionaries({"type": st.just("Polygon"), "coordinates": rings}),
    st.fixed_dictionaries({"type": st.just("MultiPolygon"), "coordinates": st.lists(rings, min_size=1, max_size=3)}),
)
kinds = st.sampled_from(["Polygon", "MultiPolygon"])
spoiled = junk | st.fixed_dictionaries({"type": kinds | junk, "coordinates": rings | junk}, optional={"bbox": junk})
TRIANGLE = polygon([(0, 0), (9, 0), (9, 9)])


def regions(geometry, extra):
    fields = {"tag": st.just("cow"), "geometry": geometry}
    return st.lists(st.fixed_dictionaries(fields, optional={"box": st.booleans()} | extra), min_size=1, max_size=3)


def send(person, method, path, **body):
    text = json.dumps(body).replace("Infinity", "1e999")  # Valid JSON, which Python reads as infinity.
    response = getattr(person, method)(f"/api/v1{path}", text, content_type="application/json")
    assert response.status_code == 200 or (response.status_code == 400 and response.json()["detail"])
    return response


@pytest.mark.filterwarnings("ignore::RuntimeWarning:shapely")
@settings(fuzzing, max_examples=15)
@given(st.lists(regions(shapes, {}), min_size=3, max_size=3))
def test_any_three_workers_shapes_merge_into_valid_regions(launch, crowd, answers):
    campaign = launch(crowd, workers_per_photo=3)
    for worker, drawn in zip(crowd, answers, strict=True):
        send(worker, "post", f"/assignments/{worker.take(campaign)['id']}/submit", regions=drawn)
    for shape in (row.outline.shape for row in Region.objects.filter(task__campaign=campaign)):
        assert (shape.is_valid, shape.area > 0, shapely.box(-1e-6, -1e-6, 101, 81).covers(shape)) == (True,) * 3


@fuzzing
@given(drawn=regions(shapes | spoiled, {"seconds": junk}), seconds=odd | st.just(1))
@example(drawn=[{"tag": "cow", "geometry": TRIANGLE | {"bbox": float("inf")}}], seconds=1)
@example(drawn=[{"tag": "cow", "geometry": TRIANGLE, "seconds": "nan"}], seconds="nan")
def test_spoiled_geometry_is_refused_with_a_cause(admin, launch, worker, drawn, seconds):
    assignment = worker.take(launch([worker]))
    send(worker, "put", f"/assignments/{assignment['id']}/draft", draft={"regions": drawn}, version=0)
    send(worker, "post", f"/assignments/{assignment['id']}/submit", regions=drawn, seconds=seconds)
    send(admin, "put", f"/photos/{assignment['photo']['id']}/regions", regions=drawn)


@pytest.mark.parametrize(("depth", "status"), [(19, 200), (20, 400)])
def test_nesting_is_limited(launch, worker, depth, status):
    path = f"/assignments/{worker.take(launch([worker]))['id']}"
    geometry = TRIANGLE | {"bbox": json.loads("[" * depth + "]" * depth)}
    assert send(worker, "put", f"{path}/draft", draft=geometry, version=0).status_code == status
    assert send(worker, "post", f"{path}/submit", regions=[{"tag": "cow", "geometry": geometry}]).status_code == status


@pytest.fixture
def tiny(member):
    """Too small to zoom in on, so it is encoded once."""
    shared_sam().compile()
    return member.send(encode(image("cat").resize((64, 64)))).json()["id"]


corners = st.lists(near | odd, min_size=4, max_size=4) | st.tuples(*[st.floats(-9, 30)] * 2, *[st.floats(30, 99)] * 2)
clicks = st.lists(st.fixed_dictionaries({"x": near, "y": near | odd, "inside": st.booleans()}), max_size=3)


@fuzzing
@given(st.fixed_dictionaries({}, optional={"points": clicks | junk, "box": corners | junk, "view": corners}))
def test_any_prompt_gives_a_valid_outline_or_a_cause(member, tiny, prompt):
    answer = send(member, "post", f"/photos/{tiny}/outline", **prompt).json()
    assert "detail" in answer or shapely.geometry.shape(answer["geometry"]).is_valid
