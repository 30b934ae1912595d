"""The clusters that a characterize job is about."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.characterize import MOST_CLUSTERS, Characterize
from consensa.kinds.explore import ExploreResult
from consensa.schemas.verdict import Verdict
from consensa_analysis.data.model import Model
from consensa_analysis.jobs.context import Context
from consensa_analysis.kinds.assign.at_k import clusters_at
from consensa_analysis.preparation.clustered import clustered_items
from consensa_engine.arrays import Ints


@dataclass(frozen=True)
class Groups:
    numbers: list[int]
    """The clusters characterised, as the job numbers them."""
    labels: Ints
    """Each item's position in `numbers`; one past the last for any other cluster, and -1 for noise."""
    k: int
    """All the job's clusters."""
    outliers: list[str]
    """The ids that the job's verdict set aside. They are left out, as noise is."""

    @cached_property
    def tested(self) -> Ints:
        """`labels`, with -1 for the other clusters too."""
        return np.where(self.labels < len(self.numbers), self.labels, -1)


def labels_of(spec: Characterize, context: Context, model: Model) -> Ints:
    """Each item's cluster, as the job numbers them at the spec's k."""
    if not spec.k or spec.k == getattr(context.result(spec.job), "k", None):
        return model.labels
    return clusters_at(context, context.job(spec.job), spec.k)[0]


def groups_of(spec: Characterize, context: Context, model: Model) -> Groups:
    labels = labels_of(spec, context, model)
    noise = int((labels < 1).sum())
    if outliers := _outliers_of(spec, context):
        labels = np.where(np.isin(clustered_items(context, model)[0], outliers), -1, labels)
    sizes = np.bincount(labels[labels > 0])
    k = int(np.count_nonzero(sizes))
    if k < 2 and context.job(spec.job).kind == "assign":
        where = f"every item in cluster {labels.max()}" if k else "no item"
        raise InvalidInput(
            "one_cluster",
            f"Job {spec.job} placed {where}, so there is nothing to compare. If the model has other clusters, they are "
            "not in this cohort, or the cohort is from another platform and its assign job needs `standardize`.",
        )
    if k < 2:
        raise InvalidInput(
            "one_cluster",
            f"Job {spec.job} found {'one cluster' if k else 'only noise'}, so there is nothing to compare. "
            "If it tried several k, give one of them as `k`.",
        )
    numbers = np.sort(np.argsort(-sizes, kind="stable")[: min(k, MOST_CLUSTERS)])
    positions = np.full(len(sizes), len(numbers))
    positions[numbers], positions[0] = np.arange(len(numbers)), -1
    if k > MOST_CLUSTERS:
        context.warn(f"Of the {k:,} clusters, the {MOST_CLUSTERS} largest were characterised.")
    if noise:
        context.warn(f"Left out {noise:,} of the items, which are in no cluster.")
    return Groups(numbers.tolist(), positions[np.maximum(labels, 0)], k, outliers)


def _outliers_of(spec: Characterize, context: Context) -> list[str]:
    """The ids that the job's verdict set aside, if it has a verdict."""
    if context.job(spec.job).kind not in ("consensus", "explore"):
        return []
    result = context.result(spec.job)
    verdict = result.verdict if isinstance(result, ExploreResult) else result
    return verdict.outliers if isinstance(verdict, Verdict) else []
