"""The settings of a consensus analysis."""

from collections.abc import Sequence
from dataclasses import dataclass

from consensa.algorithms import LANDMARKS, TRAITS, subsample_size
from consensa_engine.cluster.method import Method
from consensa_engine.consensus.resample import Resampling


@dataclass(frozen=True)
class Design:
    """What to run.

    Attributes
    ----------
    method
        What clusters each subsample.
    ks
        The numbers of clusters to try, ascending.
    largest_k
        If it is above those, the range grows towards it while the evidence does.
    resamples
        None goes on until the answer is settled.
    item_fraction, features
        The share of the items in a subsample, and its number of features if not all.
    sampled
        Whether to keep memory linear in the items.
    references, level
        Of the verdict's test. With no references nothing is tested, and no item is an outlier.
    with_outliers
        Whether `Analysis.cuts` are to cover the outliers too, as ConsensusClusterPlus's do.
    has_categories
        Whether the items lie on a lattice of categories. Among many, each of its points is a piece of the neighbour
        graph, so the verdict takes its graph from the `measured` items.
    """

    method: Method
    ks: Sequence[int]
    largest_k: int = 0
    resamples: int | None = None
    item_fraction: float = 0.8
    features: int | None = None
    sampled: bool = False
    references: int = 100
    level: float = 0.05
    seed: int = 0
    with_outliers: bool = False
    has_categories: bool = False

    @property
    def landmarks(self) -> int | None:
        """The size of the random sample that stands for more items, if the algorithm takes one."""
        takes_one = self.sampled and TRAITS[self.method.algorithm].uses_landmarks
        return max(LANDMARKS, 2 * self.ks[-1]) if takes_one else None

    def plan(self, n_items: int) -> Resampling:
        """How to draw from so many items."""
        return Resampling(max(subsample_size(n_items, self.item_fraction), self.ks[-1]), self.features, self.seed)
