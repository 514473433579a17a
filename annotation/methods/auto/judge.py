"""From cues to log-odds, by one small fixed network that serves every word of every library.

It gives how far examples raise a word's prior, and how far refusals lower it. So with confirmations alone a
word never falls below its prior, and with refusals alone it never rises above it.
"""

from collections.abc import Mapping

import numpy as np

from annotation.methods.auto.neighbourhood import Profile


def directions(overall: Profile) -> np.ndarray:
    """Shape (words, 2): 1 where a word has examples, and −1 where it has refusals."""
    return np.stack([np.sign(overall.present), -np.sign(overall.absent)], axis=1)


def layers(cues: np.ndarray, net: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    hidden = np.tanh(cues @ net["hidden"] + net["hidden_bias"])
    return hidden, hidden @ net["output"] + net["output_bias"]


def shift(output: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """What to add to the prior's log-odds."""
    return (np.logaddexp(0, output) * signs).sum(1)
