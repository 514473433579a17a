"""Segmentation on a hexagonal grid (Burdescu and others, 2009): by colour, then by colour and geometry."""

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

# The side of the square that a photo is reduced to. A hexagon is rows of 2, 4 and 2 pixels.
SIDE = 128
ROWS, COLUMNS = SIDE // 2, SIDE // 4
CELLS = ROWS * COLUMNS
# In the first pass, a region takes an edge up to `_SLACK` ÷ its cells above its own strongest. In the second, it
# joins a neighbour that is nearer than `_NEAR` in Lab, or any if it has under `_LEAST` cells.
_SLACK, _NEAR, _LEAST = 20, 3, 12


def _hexagons() -> np.ndarray:
    y, x = np.indices((SIDE, SIDE))
    row = y // 2
    # A line of pixels between two rows is shared out between them, two pixels at a time.
    row += (y % 2 == 1) & ((x - 2 * (row % 2) + 1) % 4 < 2) & (row < ROWS - 1)
    return row * COLUMNS + ((x - 2 * (row % 2)) // 4).clip(0)


def _neighbours() -> np.ndarray:
    pairs = np.hstack([[grid[:-1].ravel(), grid[1:].ravel()] for grid in (HEXAGONS, HEXAGONS.T)])
    return np.unique(np.sort(pairs[:, pairs[0] != pairs[1]], axis=0), axis=1)


# Each pixel's cell, and (2, edges) cells that touch.
HEXAGONS = _hexagons()
EDGES = _neighbours()


def means(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The mean of (n, columns) values within each group."""
    return np.stack([np.bincount(groups, column) for column in values.T], 1) / np.bincount(groups)[:, None]


def lab_of(pixels: np.ndarray) -> np.ndarray:
    """CIE Lab in its own units, from 8-bit RGB."""
    return (cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab) - np.array([0, 128, 128], "f4")) * np.array([100 / 255, 1, 1], "f4")


def segment(lab: np.ndarray) -> np.ndarray:
    """(SIDE, SIDE, 3) to each cell's region. The numbers start at 0, and fit in a byte."""
    colours = means(HEXAGONS.ravel(), lab.reshape(-1, 3))
    return _boruvka(_kruskal(colours), colours).astype(np.uint8)


def _kruskal(colours: np.ndarray) -> np.ndarray:
    """Takes edges from the faintest, unless their contrast exceeds that within either region."""
    contrasts = np.linalg.norm(colours[EDGES[0]] - colours[EDGES[1]], axis=1)
    order = np.argsort(contrasts, kind="stable")
    parent, size, limit = list(range(CELLS)), [1] * CELLS, [float(_SLACK)] * CELLS
    for a, b, contrast in zip(*EDGES[:, order].tolist(), contrasts[order].tolist(), strict=True):
        while a != parent[a]:
            a = parent[a]
        while b != parent[b]:
            b = parent[b]
        if a != b and contrast <= limit[a] and contrast <= limit[b]:
            a, b = (a, b) if size[a] > size[b] else (b, a)
            parent[b], size[a] = a, size[a] + size[b]
            limit[a] = contrast + _SLACK / size[a]
    return _joined(np.arange(CELLS), np.array(parent), CELLS)


def _boruvka(regions: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """In each round every region picks its cheapest neighbour. A long shared boundary makes one cheaper."""
    while (count := regions.max() + 1) > 1:
        ends = regions[np.hstack([EDGES, EDGES[::-1]])]
        pairs, shared = np.unique((ends[0] * count + ends[1])[ends[0] != ends[1]], return_counts=True)
        own, other = np.divmod(pairs, count)
        colour = means(regions, colours)
        cost = np.linalg.norm(colour[own] - colour[other], axis=1) * (1 - shared / np.bincount(own, shared)[own] / 2)
        cheapest = np.lexsort((cost, own))[np.searchsorted(own, np.arange(count))]
        taken = cheapest[(cost[cheapest] < _NEAR) | (np.bincount(regions) < _LEAST)]
        if not len(taken):
            break
        regions = _joined(own[taken], other[taken], count)[regions]
    return regions


def _joined(some: np.ndarray, others: np.ndarray, count: int) -> np.ndarray:
    return connected_components(coo_array((np.ones(len(some)), (some, others)), (count, count)), directed=False)[1]
