"""From cues to log-odds, by one small fixed network that serves every word of every library.

It gives how far examples raise a word's prior, and how far refusals lower it. So with confirmations alone a
word never falls below its prior, and with refusals alone it never rises above it.
"""

from collections.abc import Mapping

import numpy as np

from annotation.methods.auto.neighbourhood import Profile
from indexing.arrays import sigmoid

# In log-odds, by a refusal of the very same photo. The judge alone would take one refusal as a sign that a word is
# unwanted anywhere; this keeps its effect to photos like the refused one.
MOST_LOWERING = 12


def scores(net: Mapping[str, np.ndarray], cues: np.ndarray, refused: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """A probability for each row of cues."""
    moved = shift(layers(cues, net)[1], signs)
    return sigmoid(cues[:, 0] + np.maximum(moved, -MOST_LOWERING * refused))


def directions(overall: Profile) -> np.ndarray:
    """Shape (words, 2): 1 where a word has examples, and −1 where it has refusals."""
    return np.stack([np.sign(overall.present), -np.sign(overall.absent)], axis=1)


def layers(cues: np.ndarray, net: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    hidden = np.tanh(cues @ net["hidden"] + net["hidden_bias"])
    return hidden, hidden @ net["output"] + net["output_bias"]


def shift(output: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """What to add to the prior's log-odds."""
    return (np.logaddexp(0, output) * signs).sum(1)
