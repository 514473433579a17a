"""Maximum likelihood for the prior's three weights and for the judge."""

import numpy as np
from scipy.optimize import minimize

from annotation.methods.auto import judge
from indexing.arrays import sigmoid

HIDDEN, STEPS, BATCH, DECAY = 48, 30_000, 1024, 1e-5


def logistic(terms: np.ndarray, truth: np.ndarray, weights: np.ndarray, offset: np.ndarray | float = 0):
    def loss(coefficients):
        logits = terms @ coefficients + offset
        value = weights @ (np.logaddexp(0, logits) - truth * logits)
        return value, (weights * (sigmoid(logits) - truth)) @ terms

    return minimize(loss, np.zeros(terms.shape[1]), jac=True, method="L-BFGS-B").x


def train_judge(cues, signs, base, truth, weights, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Adam on the log loss of `base` plus the judge's shift."""
    mean, spread = cues.mean(0), cues.std(0)
    cues = (cues - mean) / spread
    net = {
        "hidden": rng.normal(0, 0.2, (cues.shape[1], HIDDEN)),
        "hidden_bias": np.zeros(HIDDEN),
        "output": rng.normal(0, 0.2, (HIDDEN, 2)),
        "output_bias": np.zeros(2),
    }
    first, second = dict.fromkeys(net, 0.0), dict.fromkeys(net, 0.0)
    for step in range(1, STEPS + 1):
        rows = rng.integers(len(cues), size=BATCH)
        hidden, output = judge.layers(cues[rows], net)
        error = sigmoid(base[rows] + judge.shift(output, signs[rows])) - truth[rows]
        at_output = (error * weights[rows] / BATCH)[:, None] * sigmoid(output) * signs[rows]
        at_hidden = at_output @ net["output"].T * (1 - hidden**2)
        gradients = [cues[rows].T @ at_hidden, at_hidden.sum(0), hidden.T @ at_output, at_output.sum(0)]
        for name, gradient in zip(net, gradients, strict=True):
            gradient += DECAY * net[name]
            first[name] = 0.9 * first[name] + 0.1 * gradient
            second[name] = 0.99 * second[name] + 0.01 * gradient**2
            net[name] -= 0.01 * (1 - step / STEPS) * first[name] / (np.sqrt(second[name]) + 1e-8)
    # The standardising is folded into the first layer.
    net["hidden"] /= spread[:, None]
    net["hidden_bias"] -= mean @ net["hidden"]
    return net
