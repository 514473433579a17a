"""The arithmetic of int8 layers. Smoothing follows SmoothQuant (Xiao et al. 2023), on fourth moments."""

import numpy as np


class Moments:
    """The first four moments of each channel of a layer's input, gathered sample by sample."""

    def __init__(self) -> None:
        self._count = 0
        self._sums = np.zeros((4, 1))

    def add(self, rows: np.ndarray) -> None:
        """Count `rows`, of shape (tokens, channels)."""
        x = rows.astype(np.float64)
        square = x * x
        self._count += len(x)
        self._sums = self._sums + [power.sum(0) for power in (x, square, square * x, square * square)]

    @property
    def mean(self) -> np.ndarray:
        return (self._sums[0] / self._count).astype(np.float32)

    def spread(self, centre: np.ndarray) -> np.ndarray:
        """The fourth root of the fourth moment about `centre`: it heeds peaks, but no single one."""
        m1, m2, m3, m4 = self._sums / self._count
        c = centre.astype(np.float64)
        return np.maximum(m4 - 4 * c * m3 + 6 * c**2 * m2 - 4 * c**3 * m1 + c**4, 0) ** 0.25


def smoothing(moments: Moments, weight: np.ndarray, spiky: bool) -> tuple[np.ndarray, np.ndarray]:
    """A shift and a scale for each input channel, which share its range evenly between input and weight."""
    shift = np.zeros_like(moments.mean) if spiky else moments.mean
    spread = moments.spread(shift)
    # A unit that is silent on the samples may fire on another photo, so it is not amplified.
    spread = np.maximum(spread, np.median(spread) * (1 if spiky else 0.1))
    weight_spread = np.maximum(np.sqrt(np.square(weight).mean(1)), 1e-8)
    return shift, np.sqrt(spread / weight_spread).astype(np.float32)


def quantise(weight: np.ndarray, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """Int8 levels, and one step for each output column, such that levels × steps ≈ weight."""
    steps = np.maximum(np.abs(weight).max(0), 1e-12) / (2 ** (bits - 1) - 1)
    return np.round(weight / steps).astype(np.int8), steps
