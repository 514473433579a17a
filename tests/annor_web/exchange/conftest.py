import io
import zipfile

import pytest
from django.core.files.storage import Storage

from annor_web.jobs import runner
from annor_web.library.storage import DurableStorage


class Bucket(Storage):
    """Like S3, it gives no paths."""

    def __init__(self):
        folder = DurableStorage()
        self._open, self._save, self.exists, self.delete = folder._open, folder._save, folder.exists, folder.delete
        self.get_available_name = folder.get_available_name


@pytest.fixture
def bucket(settings, monkeypatch):
    monkeypatch.setattr("annor_web.library.storage.Bucket", Bucket, raising=False)
    settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": "annor_web.library.storage.Bucket"}}


@pytest.fixture
def unindexed(monkeypatch):
    """As before the model has come: photos are stored and labelled, and their jobs wait."""
    for part in ("Embeddings", "Features"):
        monkeypatch.setattr(f"annor_web.tagging.parts.{part}.ready", lambda self: False)


@pytest.fixture
def bring(admin):
    """Begins an import of a path, or of files given by name, and gives it as it is once its job has ended."""

    def run(source, start=True, **options):
        if isinstance(source, dict):
            given = {"file": [_named(data) for data in source.values()], "name": list(source)}
        else:
            given = {"path": str(source)}
        response = admin.post("/api/v1/imports", given | {"start": start} | options)
        assert response.status_code == 201, response.content
        runner.drain()
        return admin.call("get", f"/imports/{response.json()['id']}").json()

    return run


@pytest.fixture
def take():
    """Makes an export, and gives it with its zip."""

    def run(person, format="csv", **options):
        response = person.call("post", "/exports", format=format, **options)
        assert response.status_code == 201, response.content
        runner.drain()
        made = person.call("get", f"/exports/{response.json()['id']}").json()
        assert made["state"] == "done", made
        return made, zipfile.ZipFile(io.BytesIO(person.get(made["url"]).getvalue()))

    return run


def _named(data):
    file = io.BytesIO(data.encode() if isinstance(data, str) else data)
    file.name = "piece"
    return file
