"""Filling missing values from the nearest items (Troyanskaya et al. 2001, with items in the place of genes)."""

from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.runtime.jit import kernel, summing_kernel
from consensa_engine.runtime.threads import in_blocks


@dataclass(frozen=True)
class Donors:
    values: Floats
    """(items, features), with their own NaN."""
    weights: Floats
    """What each feature's differences are multiplied by."""
    count: int

    def fill(self, values: Floats, features: Ints) -> Floats:
        """A copy in which each NaN among `features` is the mean of the `count` nearest donors that have the feature.

        Distance is the mean squared difference over the features that both have; of equally near donors the
        first wins. A cell with no donor stays NaN. An item's result does not depend on the other items.
        """
        filled, donors = np.array(values, order="C"), np.ascontiguousarray(self.values)
        incomplete = np.flatnonzero(np.isnan(filled[:, features]).any(axis=1))

        def block(start: int, stop: int) -> None:
            rows = filled[incomplete[start:stop]]
            distances = _distances(rows, donors, self.weights)
            _fill(rows, donors, distances, features, min(self.count, len(donors)))
            filled[incomplete[start:stop]] = rows

        in_blocks(block, len(incomplete), 16)
        return filled


@summing_kernel
def _distances(rows: Floats, donors: Floats, weights: Floats) -> Floats:
    distances = np.empty((len(rows), len(donors)))
    for donor in range(len(donors)):
        for row in range(len(rows)):
            total, shared = 0.0, 0.0
            for feature in range(len(weights)):
                gap = (rows[row, feature] - donors[donor, feature]) * weights[feature]
                total += gap * gap if gap == gap else 0.0
                shared += 1.0 if gap == gap else 0.0
            distances[row, donor] = total / shared if shared else np.inf
    return distances


@kernel
def _fill(rows: Floats, donors: Floats, distances: Floats, features: Ints, count: int) -> None:
    nearest, taken = np.empty(count), np.empty(count)
    for row in range(len(rows)):
        for feature in features:
            if not np.isnan(rows[row, feature]):
                continue
            for place in range(count):
                nearest[place], taken[place] = np.inf, 0.0
            donated = 0
            for donor in range(len(donors)):
                distance, place = distances[row, donor], count - 1
                if distance < nearest[place] and not np.isnan(donors[donor, feature]):
                    while place and distance < nearest[place - 1]:
                        nearest[place], taken[place] = nearest[place - 1], taken[place - 1]
                        place -= 1
                    nearest[place], taken[place] = distance, donors[donor, feature]
                    donated += 1
            total = 0.0
            for place in range(count):
                total += taken[place]
            rows[row, feature] = total / min(donated, count) if donated else np.nan
