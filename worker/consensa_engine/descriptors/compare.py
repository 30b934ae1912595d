"""Comparing descriptor sets by the distances that they put between residues."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from consensa_engine.arrays import Floats
from consensa_engine.numeric.pca import principal_components
from consensa_engine.numeric.units import centred


@dataclass(frozen=True)
class Comparison:
    """How much the descriptor sets differ from one another, and a map of those differences."""

    mean: Floats
    sd: Floats
    """(sets, sets): of the absolute differences over all cells, the diagonal included; the divisor is cells − 1."""
    scores: Floats
    """(sets, 3): a centred, unscaled PCA of `mean`. A component beyond its rank is 0."""
    explained: Floats


def residue_distances(values: Floats) -> Floats:
    """Euclidean distances between the rows, scaled to a largest of 1. All 0 if the rows are equal."""
    rows, _ = centred(values)
    distances = np.array([np.linalg.norm(rows - row, axis=1) for row in rows])
    return np.asarray(distances / (distances.max() or 1))


def compare(distances: Floats) -> Comparison:
    """Compare descriptor sets, each with each.

    Parameters
    ----------
    distances
        (sets, residues, residues): each set's `residue_distances`.

    Returns
    -------
    Comparison
    """
    differences = np.abs(distances[:, np.newaxis] - distances)
    mean = differences.mean(axis=(2, 3))
    components = principal_components(mean, 3)
    lacking = 3 - len(components.axes)
    return Comparison(
        mean,
        differences.std(axis=(2, 3), ddof=1),
        np.pad(components.project(mean), ((0, 0), (0, lacking))),
        np.pad(components.explained, (0, lacking)),
    )


def complementary(mean: Floats, count: int) -> list[int]:
    """The `count` sets whose least difference is largest, by exhaustive search. Ties go by the differences' sum."""
    choices = np.fromiter(combinations(range(len(mean)), count), np.dtype((np.uint8, count)))
    least = np.full(len(choices), np.inf)
    total = np.zeros(len(choices))
    for a, b in combinations(choices.T, 2):
        least = np.minimum(least, mean[a, b])
        total = total + mean[a, b]
    best = np.where(least == least.max(), total, -1).argmax()
    return list(map(int, choices[best]))
