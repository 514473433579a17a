import io
import uuid

import pytest
from rest_framework.test import APIClient

from annor_web.accounts.users import add_token, add_user
from annor_web.jobs import runner
from annor_web.library import changes
from annor_web.library.models import Dataset, Label, Origin, Photo
from annor_web.search import shelves
from annor_web.tagging import knowledge, taggers
from tests.photos import jpeg
from tests.shapes import region


class Person(APIClient):
    """Signed in to the pages, and holding a token for the API."""

    def __init__(self, name, role):
        super().__init__()
        self.user = add_user(name, role)
        self.force_login(self.user, "django.contrib.auth.backends.ModelBackend")
        self.credentials(HTTP_AUTHORIZATION=f"Token {add_token(self.user, 'test')[1]}")

    def send(self, data, name="photo.jpg", **fields):
        file = io.BytesIO(data)
        file.name = name
        return self.post("/api/v1/photos", {"file": file, **fields})

    def upload(self, subject, shot=0, **fields):
        """The id of a photo that is ready."""
        photo = self.send(jpeg(subject, shot), f"{subject}{shot}.jpg", **fields).json()["id"]
        runner.drain()
        return photo

    def photo(self, photo):
        return self.get(f"/api/v1/photos/{photo}").json()

    def tags(self, photo):
        return {each["tag"]: each for each in self.photo(photo)["tags"]}

    def answer(self, photo, word, present=True):
        return self.put(f"/api/v1/photos/{photo}/tags/{word}", {"present": present}, format="json")

    def call(self, method, path, **body):
        return getattr(self, method)(f"/api/v1{path}", body, format="json")

    def results(self, path):
        return self.get(f"/api/v1{path}").json()["results"]

    def datasets(self):
        return {each["name"]: each for each in self.results("/datasets")}

    def said(self, photo):
        """What people have said about a photo's words."""
        found = self.photo(photo)
        return {tag["tag"]: bool(tag["score"]) for tag in found["tags"] + found["rejected"] if tag["time"]}

    def regions(self, photo):
        return self.get(f"/api/v1/photos/{photo}/regions").json()["results"]

    def take(self, campaign, **body):
        """The next assignment, or None."""
        response = self.call("post", f"/campaigns/{campaign}/next", **body)
        assert response.status_code in (200, 204), response.content
        return response.json() if response.content else None

    def submit(self, assignment, *regions, **body):
        return self.call("post", f"/assignments/{assignment['id']}/submit", regions=regions, **body)

    def label(self, campaign, *regions, **body):
        """Take an assignment and submit it, by default with one square."""
        assignment = self.take(campaign)
        response = self.submit(assignment, *(regions or ([] if body else [region()])), **body)
        assert response.status_code == 200, response.content
        return assignment


@pytest.fixture(autouse=True)
def _fresh_installation(transactional_db, settings, tmp_path, network):
    settings.MEDIA_ROOT = tmp_path / "media"
    settings.INDEX_URL = "sqlite://"
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    taggers.whole_store.cache_clear()
    taggers._opened.cache_clear()
    knowledge._seen.clear()
    shelves._kept.clear()


@pytest.fixture
def admin():
    return Person("admin", "admin")


@pytest.fixture
def member():
    return Person("member", "member")


@pytest.fixture
def other():
    return Person("other", "member")


@pytest.fixture
def worker():
    return Person("worker", "worker")


@pytest.fixture
def shared(tmp_path):
    """Imports a folder, and gives its photos' ids by name."""
    from annor_web.exchange.importing.datasets import shared_dataset
    from annor_web.exchange.importing.photos import import_photos
    from annotation.formats.registry import read_collection
    from tests.photos import write_folder

    def load(keywords, shots=(0,), complete=True, name="shared"):
        dataset = shared_dataset(name)
        import_photos(read_collection(write_folder(tmp_path / name, keywords, shots)), dataset, complete)
        return dict(dataset.photos.values_list("name", "pk"))

    return load


@pytest.fixture
def crowd():
    return [Person(f"worker {number}", "worker") for number in range(3)]


@pytest.fixture
def herd():
    """Makes records of 100 × 80 photos tagged "cow" and "grass" in the shared dataset "herd", with no files."""

    def add(count):
        dataset, _ = Dataset.objects.get_or_create(name="herd")
        keys = [uuid.uuid4().hex for _ in range(count)]
        photos = Photo.objects.bulk_create(
            Photo(dataset=dataset, name=f"{key}.jpg", sha256=key, key=key, size=1, width=100, height=80) for key in keys
        )
        Label.objects.bulk_create(
            Label(photo=photo, word=word, present=True, origin=Origin.IMPORT)
            for photo in photos
            for word in ("cow", "grass")
        )
        changes.announce_all(dataset.pk, [photo.pk for photo in photos])
        return photos

    return add


@pytest.fixture
def launch(admin, herd):
    """Starts a campaign, on `photos` new photos of the herd, and gives its id."""

    def start(workers=(), photos=1, **settings):
        herd(photos)
        names = [each.user.name for each in workers]
        given = {"name": "Cows", "dataset": "herd", "workers_per_photo": 1, "workers": names} | settings
        response = admin.call("post", "/campaigns", **given)
        assert response.status_code == 201, response.content
        return response.json()["id"]

    return start
