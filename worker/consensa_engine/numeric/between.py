"""The part of a table's spread that lies between groups of its items."""

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.numeric.centres import cluster_means


def squares_between(values: Floats, groups: Ints) -> float:
    """The sum of squares between the groups, which are numbered from 0 with none unused; -1 is in none."""
    sizes, means = np.bincount(groups[groups >= 0]), cluster_means(values, groups)
    return float(sizes @ np.square(means - sizes @ means / sizes.sum()).sum(axis=1))


def share_between(values: Floats, groups: Ints) -> float:
    """That as a share of the whole sum of squares; 0 for a constant table."""
    return squares_between(values, groups) / (len(values) * float(values.var(axis=0).sum()) or 1)
