"""From the engine's labels to a result's partitions, with their indices."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from consensa.schemas.validity import GapChoice, Partition
from consensa_analysis.annotations.agreement import compare_with_known
from consensa_analysis.annotations.join import Joined
from consensa_analysis.jobs.context import Context
from consensa_analysis.preparation.items import Items
from consensa_analysis.results.artefacts import artefact_warnings
from consensa_analysis.results.numbers import from_one, number
from consensa_engine.arrays import Floats, Ints, Singles
from consensa_engine.cluster.method import Method
from consensa_engine.runtime.threads import parallel_map
from consensa_engine.space import Space
from consensa_engine.validity.dispersion import dispersion
from consensa_engine.validity.gap import gap_statistic
from consensa_engine.validity.separation import separations

FITTED = "fitted"
"""The artifact's name."""


@dataclass(frozen=True)
class Fitted:
    """What is kept of the chosen partition, for its tables and figures."""

    silhouettes: Singles
    tree: Floats | None = None
    probabilities: Floats | None = None
    """Each item's strength of membership."""


@dataclass(frozen=True)
class Scored:
    """Partitions of the same items, with their indices."""

    partitions: list[Partition]
    silhouettes: list[Floats]
    """Each item's, in each partition."""

    @property
    def best(self) -> int:
        """The position of the best mean silhouette. Ties go to the first."""
        return int(np.argmax([-2 if entry.silhouette is None else entry.silhouette for entry in self.partitions]))


def score(space: Space, labels: Ints, sample: Ints | None = None) -> Scored:
    """`labels` is (partitions, items): from 0 with none unused, and -1 for noise. `sample` is for `separations`."""
    by_pairs = separations(space, labels, sample)
    by_means = parallel_map(lambda row: dispersion(space.points, row), labels)
    partitions = [
        Partition(
            k=int(row.max()) + 1,
            sizes=np.bincount(row[row >= 0]).tolist(),
            noise=int((row < 0).sum()),
            labels=from_one(row).tolist(),
            silhouette=number(pairs.silhouette),
            dunn=number(pairs.dunn),
            calinski_harabasz=number(means.calinski_harabasz),
            davies_bouldin=number(means.davies_bouldin),
            inertia=number(means.inertia),
        )
        for row, pairs, means in zip(labels, by_pairs, by_means, strict=True)
    ]
    return Scored(partitions, [pairs.widths for pairs in by_pairs])


def add_gap(
    context: Context, until: float, space: Space, method: Method, scored: Scored, references: int, seed: int
) -> GapChoice:
    """Fill in each partition's gap, as a stage of the job."""
    ks = [entry.k for entry in scored.partitions]
    labels = np.array([entry.labels for entry in scored.partitions]) - 1
    with context.stage("Gap statistic", until, references) as advance:
        gap = gap_statistic(space, method, ks, labels, references, seed, advance)
    for entry, value, error in zip(scored.partitions, gap.values[1:], gap.errors[1:], strict=True):
        entry.gap, entry.gap_se = number(value), number(error)
    return GapChoice(
        at_one=number(gap.values[0]),
        at_one_se=number(gap.errors[0]),
        one_standard_error=gap.one_standard_error,
        largest=gap.largest,
    )


def result_fields(items: Items, joined: Joined, best: Partition) -> dict[str, Any]:
    """What `cluster` and `explore` both say of the partition that they chose, but for `partition_warnings`."""
    return {
        "warnings": [*items.warnings, *joined.warnings],
        "n_items": len(items.ids),
        "preprocessing": items.record,
        "ids": items.ids,
        "clusters": best.labels,
        "k": best.k,
        "agreement": compare_with_known(np.array(best.labels), joined.columns),
    }


def partition_warnings(items: Items, partition: Partition) -> list[str]:
    """For clusters that follow how the items were measured, or that divide next to nothing."""
    return [*artefact_warnings(items, np.array(partition.labels)), *_doubts(partition)]


def _doubts(best: Partition) -> list[str]:
    """Warnings about a partition that divides next to nothing."""
    if best.k < 2 or max(best.sizes) == 1:
        what = {0: "Every item is noise", 1: "There is one cluster"}.get(best.k, "Every item is alone")
        return [f"{what}, so the indices that compare clusters are undefined."]
    if max(best.sizes) >= 0.95 * len(best.labels):
        return ["One cluster holds nearly every item: the others may be outliers, which give a high silhouette too."]
    return []
