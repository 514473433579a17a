"""What an installation's users have stored, as the API gives it. Nothing here is worked out by a model."""

import hashlib
import json

from tests.support import Api

PHOTO = "id file other_names dataset width height size created title caption identifier rights taken"
CAMPAIGN = "id name dataset state words instructions workers_per_photo created"


def survey(url, tokens):
    """A later release may add keys at any depth. What an earlier one recorded must stay as it is."""
    apis = {name: Api(url, token) for name, token in tokens.items()}
    admin = apis["admin"]
    datasets = _listed(admin, "/datasets", "id name owner note teaches complete photos")
    photos = [photo["id"] for each in datasets for photo in _listed(admin, f"/photos?dataset=id:{each['id']}", "id")]
    return {
        "users": _listed(admin, "/users", "name role is_active"),
        "signed in as": {name: _read(api, "/me")["name"] for name, api in apis.items()},
        "datasets": datasets,
        "datasets of other": _listed(apis["other"], "/datasets", "name"),
        "photos": [_photo(admin, photo) for photo in photos],
        "bin": _listed(apis["member"], "/bin", "id file dataset"),
        "datasets in the bin": _listed(admin, "/bin/datasets", "name photos"),
        "vocabulary": {
            each["word"]: each for each in _listed(admin, "/vocabulary", "word photos rejected aliases hidden")
        },
        "moved words": {each["word"]: each["parent"] for each in _listed(admin, "/vocabulary/tree") if each["moved"]},
        "campaigns": [
            each | {"submissions": [*map(json.loads, admin.get(f"/campaigns/{each['id']}/submissions").iter_lines())]}
            for each in _listed(admin, "/campaigns", CAMPAIGN)
        ],
    }


def _photo(api, photo):
    found = api.settled(photo)
    said = [each for each in found["tags"] + found["rejected"] if each["origin"] != "suggestion"]
    return _only(found, PHOTO) | {
        "labels": {each["tag"]: _only(each, "score origin author time") for each in said},
        "regions": _listed(api, f"/photos/{photo}/regions", "tag geometry box origin"),
        "original": hashlib.sha256(api.get(f"/photos/{photo}/original").content).hexdigest(),
        "thumbnail": api.get(f"/photos/{photo}/thumbnail").headers["Content-Type"],
    }


def _read(api, path):
    response = api.get(path)
    assert response.ok, (path, response.text)
    return response.json()


def _listed(api, path, keys=""):
    return [_only(each, keys) if keys else each for each in _read(api, path)["results"]]


def _only(found, keys):
    return {key: found[key] for key in keys.split()}
