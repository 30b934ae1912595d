"""Calling the algorithm that a `cluster` job names."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.cluster import Cluster
from consensa.schemas.study import Crispness
from consensa_analysis.results.metagenes import crispness_of
from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.cluster.butina import butina_sweep
from consensa_engine.cluster.dbscan import dbscan
from consensa_engine.cluster.gmm import fit_mixtures
from consensa_engine.cluster.hdbscan import hdbscan
from consensa_engine.cluster.hierarchical import cut_tree, tree_of
from consensa_engine.cluster.method import Method
from consensa_engine.cluster.nmf import Factors, best_of, factorise
from consensa_engine.consensus.numbering import carry_through
from consensa_engine.consensus.votes import Votes
from consensa_engine.space import Space

HEIGHT_PRECISION = 2**-22
"""A tree's heights come from float32, so two that differ by less than this share are equal."""
_MOST_CLUSTERS = 2**16
"""A cut's labels have 16 bits."""


@dataclass(frozen=True)
class Fit:
    """One partition, and what only some algorithms know of it."""

    labels: Ints
    """From 0 with none unused; -1 is noise."""
    tree: Floats | None = None
    probabilities: Floats | None = None
    core: Flags | None = None
    radius: float | None = None
    bic: float | None = None
    dimensions: int | None = None
    factors: Factors | None = None
    crispness: Crispness | None = None


def method_of(spec: Cluster) -> Method:
    return Method(spec.algorithm, spec.linkage, spec.restarts, spec.covariance or "full", spec.neighbours)


def fit(spec: Cluster, space: Space, advance: Callable[[int], None]) -> list[Fit]:
    """One for each k, or each cutoff, that is tried. `advance` counts up to the number of items."""
    if spec.algorithm == "butina":
        sweep = zip(spec.cutoffs, butina_sweep(space, spec.cutoffs, advance), strict=True)
        return [Fit(clustering.labels, radius=cutoff) for cutoff, clustering in sweep]
    if spec.algorithm == "dbscan":
        assert spec.min_samples
        dense = dbscan(space, spec.min_samples, spec.radius)
        return [Fit(dense.labels, core=dense.core, radius=dense.radius)]
    if spec.algorithm == "hdbscan":
        assert spec.min_samples
        assert spec.min_cluster_size
        labels, strengths = hdbscan(space, spec.min_samples, spec.min_cluster_size)
        return [Fit(labels, probabilities=strengths)]
    if spec.traits.builds_tree:
        tree = tree_of(space, spec.linkage)
        cuts = carry_through(cut_tree(tree, spec.ks or [_clusters_at(tree, spec.radius or 0)]))
        return [Fit(labels, tree, radius=spec.radius) for labels in cuts]
    if spec.traits.factorises:
        return _factorised(spec, space, advance)
    if spec.algorithm == "gmm":
        mixtures = fit_mixtures(space, method_of(spec), spec.ks, spec.seed)
        return [
            Fit(labels, probabilities=mixture.probabilities, bic=mixture.bic, dimensions=mixture.dimensions)
            for mixture, labels in zip(mixtures, carry_through([mixture.labels for mixture in mixtures]), strict=True)
        ]
    return [Fit(labels) for labels in carry_through(method_of(spec).partition(space, spec.ks, spec.seed))]


def _factorised(spec: Cluster, space: Space, advance: Callable[[int], None]) -> list[Fit]:
    """The best start at each k. The consensus of all the starts is Brunet's, so one start has none."""
    best, agreement = [], []
    for k in spec.ks:
        starts = factorise(space.coordinates(), k, spec.restarts, spec.seed)
        votes = Votes.of(np.stack([start.labels for start in starts]).astype(np.uint16) + 1, k)
        best.append(best_of(starts))
        agreement.append(crispness_of(votes) if len(starts) > 1 else None)
        advance(len(space) // len(spec.ks))
    partitions = carry_through([factors.labels for factors in best])
    return [
        Fit(labels, factors=factors, crispness=crispness)
        for labels, factors, crispness in zip(partitions, best, agreement, strict=True)
    ]


def _clusters_at(tree: Floats, height: float) -> int:
    """Merges are made in order until one lies above the height."""
    k = len(tree) + 1 - int((np.maximum.accumulate(tree[:, 2]) <= height * (1 + HEIGHT_PRECISION)).sum())
    if k > _MOST_CLUSTERS:
        message = f"`max_distance` cuts the tree into {k:,} clusters, and the most is {_MOST_CLUSTERS:,}. Raise it."
        raise InvalidInput("k_too_large", message)
    return k
