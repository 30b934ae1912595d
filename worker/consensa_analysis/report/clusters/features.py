"""The features that set each cluster apart, by their means alone. A `characterize` job tests them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from consensa_analysis.report.clusters.clustering import Clustering, Cut
from consensa_analysis.report.phrases import in_prose
from consensa_engine.arrays import Floats, Ints

_MOST_VALUES, _FEWEST_ITEMS, _MOST_ITEMS = 5_000_000, 300, 5000
_MOST_CLUSTERS = 40
_CLEAR_DIFFERENCE = 0.8
"""In standard deviations: Cohen's large effect."""


@dataclass(frozen=True, eq=False)
class Contrasts:
    """Each cluster's mean less that of all other items, in standard deviations. Outliers take no part."""

    clustering: Clustering

    def telling(self, cut: Cut, most: int) -> Ints:
        """At most so many features: each cluster's highest in turn or, without clusters, the most variable."""
        differences = self._differences(cut)
        if not differences:
            return np.argsort(-self._spreads, kind="stable")[:most]
        by_rank = np.argsort(-np.array(list(differences.values())), axis=1, kind="stable")[:, :most].T
        return np.array(list(dict.fromkeys(by_rank.ravel().tolist()))[:most])

    def phrases(self, cut: Cut) -> dict[int, str]:
        """By cluster, such as `high in proline and alcohol`. One that differs clearly in nothing is left out."""
        phrases = {}
        for cluster, differences in self._differences(cut).items():
            for word, signed in (("low", -differences), ("high", differences)):
                top = np.argsort(-signed, kind="stable")[:3]
                if names := [self.clustering.features[at] for at in top if signed[at] >= _CLEAR_DIFFERENCE]:
                    phrases[cluster] = f"{word} in {in_prose(names)}"
        return phrases

    @cached_property
    def _items(self) -> Ints:
        clustering = self.clustering
        items = clustering.some(int(np.clip(_MOST_VALUES // len(clustering.features), _FEWEST_ITEMS, _MOST_ITEMS)))
        return items[~clustering.outliers[items]]

    @cached_property
    def _values(self) -> Floats:
        return self.clustering.values_of(self._items)

    @cached_property
    def _spreads(self) -> Floats:
        return np.asarray(self._values.std(axis=0))

    def _differences(self, cut: Cut) -> dict[int, Floats]:
        labels = cut.labels[self._items]
        clusters = np.intersect1d(cut.largest(_MOST_CLUSTERS), labels)
        members = labels == clusters[:, np.newaxis]
        if members.all():
            return {}
        weights = members / members.sum(axis=1, keepdims=True) - ~members / (~members).sum(axis=1, keepdims=True)
        differences = weights @ self._values / np.where(self._spreads > 0, self._spreads, np.inf)
        return dict(zip(clusters.tolist(), differences, strict=True))
