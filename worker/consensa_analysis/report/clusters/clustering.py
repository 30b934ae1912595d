"""A finished clustering, in the one form from which any kind's report describes it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from consensa_analysis.annotations.join import Cells, join
from consensa_analysis.preparation.items import Items, prepare
from consensa_analysis.report.clusters.known import Annotation, read_annotations
from consensa_analysis.report.nouns import Noun
from consensa_analysis.report.sampling import MOST_SHOWN, evenly, thinned
from consensa_analysis.report.sheets import Columns
from consensa_analysis.report.views import Finished
from consensa_engine.arrays import Array, Flags, Floats, Ints
from consensa_engine.space import Space
from consensa_engine.validity.separation import separations

MOST_KS = 20
"""The most values of k that a page offers."""
_FEWEST_SHOWN, _MOST_BYTES = 5000, 4_500_000
"""The items that a page lists and plots however heavy they are, and the room that more may take in it."""
_ALL_PAIRS, _SILHOUETTE_WORK = 5000, 4 * 10**9
"""Up to so many items all get a silhouette. Of more, as many do as can with so many values read."""


@dataclass(frozen=True)
class Certainty:
    """A number that says how firmly an item belongs to its cluster."""

    name: str
    least: float
    """An item with less is ambiguous."""
    meaning: str
    """What being ambiguous means, such as `nearer to another cluster than to its own`."""


BY_SILHOUETTE = Certainty("silhouette", 0, "on average nearer to another cluster than to its own")


@dataclass(frozen=True, eq=False)
class Cut:
    """The clusters at one k."""

    k: int
    labels: Ints
    """From 1; -1 is noise."""
    certainty: Floats
    """NaN where it was not measured."""
    by_cluster: Columns = field(default_factory=dict)
    """More columns for the table of clusters, with a row for each number from 1."""
    covered: Ints | None = None
    """The items that `tree` and `silhouettes` cover, if not all."""
    tree: Floats | None = None
    silhouettes: Array | None = None

    @cached_property
    def sizes(self) -> Ints:
        """By cluster number; the first is that of the noise."""
        return np.bincount(np.maximum(self.labels, 0))

    @cached_property
    def clusters(self) -> Ints:
        """The numbers in use."""
        return np.flatnonzero(self.sizes[1:]) + 1

    def items_at(self, leaves: Ints) -> Ints:
        """The items that these leaves of the tree stand for."""
        return leaves if self.covered is None else self.covered[leaves]

    def largest(self, most: int) -> Ints:
        """The numbers of the largest clusters, in order."""
        return np.sort(self.clusters[np.argsort(-self.sizes[self.clusters], kind="stable")[:most]])


@dataclass(frozen=True, eq=False)
class Clustering:
    """The items, and their clusters at every k that the reader can switch to."""

    ids: list[str]
    noun: Noun
    k: int
    """That of the answer."""
    cuts: dict[int, Cut]
    certainty: Certainty
    columns: dict[str, Cells] = field(default_factory=dict)
    """The annotations, as text."""
    space: Space | None = None
    features: Sequence[str] = ()
    measured: Space | None = None
    """The items on those features, as they were clustered but before any PCA."""
    outlier_ids: Sequence[str] = ()

    @property
    def answer(self) -> Cut:
        return self.cuts[self.k]

    @cached_property
    def outliers(self) -> Flags:
        outlying = set(self.outlier_ids)
        return np.array([id in outlying for id in self.ids]) if outlying else np.zeros(len(self.ids), np.bool_)

    def ambiguous(self, cut: Cut) -> Flags:
        return (cut.certainty < self.certainty.least) & ~self.outliers

    def values_of(self, items: Ints) -> Floats:
        """(items, features), of these items alone: a sparse table is never made dense as a whole."""
        assert self.measured is not None
        return self.measured.subset(items).coordinates()

    def some(self, most: int) -> Ints:
        """At most so many items, among which are some of every cluster at every k, and some outliers."""
        return thinned([self.outliers.astype(np.int64), *(cut.labels for cut in self.cuts.values())], most)

    @cached_property
    def shown(self) -> Ints:
        """The items that the page lists and plots: all, unless they would make it heavy."""
        probes = evenly(len(self.ids), 200).tolist()
        bytes_each = 30 + 14 * len(self.cuts) + 2 * sum(len(self.ids[item]) for item in probes) / len(probes)
        for cells in self.columns.values():
            bytes_each += 4 + sum(len(cell or "") + 3 for cell in {cells[item] for item in probes}) / len(probes)
        return self.some(int(np.clip(_MOST_BYTES / bytes_each, _FEWEST_SHOWN, MOST_SHOWN)))

    @cached_property
    def annotations(self) -> list[Annotation]:
        """Those that can give colours. The classes that the answer follows best come first."""
        return read_annotations(self.columns, self.answer.labels)


def prepared(job: Finished[Any, Any]) -> Items:
    """The items as they were clustered. Call it through `job.once`."""
    return prepare(job.storage, job.spec)


def clustering_of(
    job: Finished[Any, Any], k: int, cuts: Iterable[Cut], certainty: Certainty, outliers: Sequence[str] = ()
) -> Clustering:
    """For a job on prepared items, with its annotations joined to them."""
    items = job.once(prepared)
    columns = join(job.storage, items.ids, items.annotations, getattr(job.spec, "annotations", None)).columns
    on_features, features = items.before_pca or items.space, items.record.features
    measured = on_features if features and on_features.n_features == len(features) else None
    if table := items.table or items.sparse:
        features = [table.gene_names.get(feature, feature) for feature in features]
    by_k = {cut.k: cut for cut in sorted(cuts, key=lambda cut: cut.k)}
    return Clustering(items.ids, job.noun, k, by_k, certainty, columns, items.space, features, measured, outliers)


def offered_ks(ks: Iterable[int], chosen: int, most: int = MOST_KS) -> list[int]:
    """The chosen k, and those nearest to it."""
    return sorted(sorted({chosen, *ks}, key=lambda k: (abs(k - chosen), k))[:most])


def silhouettes_of(space: Space, labelings: Sequence[Ints]) -> list[Floats]:
    """Under each labeling, from 1. Of very many items only an even sample is measured, and the others get NaN."""
    if not labelings:
        return []
    n, sample = len(space), None
    if n > _ALL_PAIRS and space.points is not None and not space.given:
        sample = evenly(n, max(500, _SILHOUETTE_WORK // (n * (space.n_features + 4 * len(labelings)))))
    return [entry.widths for entry in separations(space, np.maximum(np.array(labelings) - 1, -1), sample)]
