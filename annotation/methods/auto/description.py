"""How likely a photo is to show what a text describes.

A sentence would lose to the plain starter words inside it, so unlike a word it does not compete with them.
"""

import numpy as np

from annotation.methods.auto.fitted import fitted
from indexing.arrays import sigmoid


def described(text: np.ndarray, photos: np.ndarray) -> np.ndarray:
    """From the embeddings of one text and of many photos."""
    scale, offset = fitted("description")["weights"]
    return sigmoid(scale * (photos @ text).astype(float) + offset)
