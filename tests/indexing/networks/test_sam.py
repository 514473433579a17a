from pathlib import Path

import numpy as np
from PIL import Image

from indexing.networks.sam import INSIDE, Sam, shared_sam
from indexing.photos.samples import sample_path

REFERENCE = np.load(Path(__file__).parents[2] / "reference/models.npz")
ASTRONAUT = Image.open(sample_path("astronaut.png")).convert("RGB")
CLICK = np.array([[225.5, 120.5]]) / 512


def test_float32_matches_transformers():
    exact = Sam(bits=32, side=512)
    features = exact.encode(ASTRONAUT)
    masks, scores = exact.masks(features, CLICK, [INSIDE])
    np.testing.assert_allclose(scores[1:], REFERENCE["sam_scores"], atol=1e-3)
    assert np.count_nonzero((masks[1:] > 0) != REFERENCE["sam_masks"]) <= 3
    np.testing.assert_allclose(
        features[: 32 * 32 * 256].reshape(-1, 256).mean(0, float), REFERENCE["sam_feature_mean"], atol=1e-3
    )


def test_the_tuned_network_is_close_to_float32():
    tuned, exact = (
        each.masks(each.encode(ASTRONAUT), CLICK, [INSIDE])[0][2:] > 0 for each in (shared_sam(), Sam(bits=32))
    )
    assert (tuned & exact).sum() / (tuned | exact).sum() > 0.97
