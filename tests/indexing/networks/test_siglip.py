from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from indexing.arrays import unit
from indexing.networks.siglip import Siglip
from indexing.photos.samples import sample_path
from tests.photos import image

REFERENCE = np.load(Path(__file__).parents[2] / "reference/models.npz")
FILES = {"astronaut": "astronaut.png", "chelsea": "chelsea.png", "coffee": "coffee.png", "rocket": "rocket.jpg"}


@pytest.fixture(scope="module")
def exact():
    return Siglip(bits=32)


def cosines(actual, expected):
    return (unit(np.array(actual)) * unit(np.array(expected))).sum(1)


def reference_embeddings(network):
    # The reference ignores colour profiles, so these do not go through the decoder.
    photos = [Image.open(sample_path(FILES[name])).convert("RGB") for name in REFERENCE["photos"]]
    return [network.embed_photo(photo) for photo in photos], [network.embed_text(t) for t in REFERENCE["texts"]]


def test_float32_matches_transformers(exact):
    photos, texts = reference_embeddings(exact)
    np.testing.assert_allclose(photos, REFERENCE["siglip_image"], atol=2e-3)
    np.testing.assert_allclose(texts, REFERENCE["siglip_text"], atol=2e-3)


def test_tokens_match_transformers(exact):
    assert [exact.token_ids(text.upper()) for text in REFERENCE["texts"]] == REFERENCE["siglip_token_ids"].tolist()
    assert len(exact.token_ids("word " * 500)) == 64


def test_the_tuned_network_is_close_to_transformers(network):
    photos, texts = reference_embeddings(network)
    assert cosines(photos, REFERENCE["siglip_image"]).min() > 0.995
    assert cosines(texts, REFERENCE["siglip_text"]).min() > 0.99


def test_the_tuned_network_is_close_on_photos_it_was_not_tuned_on(network, exact):
    photos = [Image.open(sample_path(name)).convert("RGB") for name in ("brick.png", "moon.png", "retina.jpg")]
    photos += [image("cat", 5).rotate(40), Image.new("RGB", (50, 50), "white")]
    assert cosines([*map(network.embed_photo, photos)], [*map(exact.embed_photo, photos)]).mean() > 0.99
