"""What helps to choose Butina's cutoff, and the folds that keep clusters whole."""

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.cluster import Cluster
from consensa.schemas.neighbours import Cutoff, Fold, Folds, NearestNeighbours
from consensa.wording import counted
from consensa_analysis.compounds.activity import Activities, activities
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.jobs.context import Context
from consensa_analysis.kinds.cluster.fit import Fit
from consensa_analysis.results.numbers import from_one
from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.pick.clusters import singled_out
from consensa_engine.pick.folds import cluster_folds, nearest_outside
from consensa_engine.space import Space

_ALL_MEASURED, _SAMPLE = 5000, 2000
"""Up to the first number of items, each one's nearest neighbour is found; beyond it, that of a sample."""
_BINS = 20
_MOST_STRATA = 30
_UNEVEN = 1.5
"""The largest fold over the mean one, from which there is a warning."""


def cutoffs_of(fits: list[Fit]) -> list[Cutoff]:
    """By ascending distance."""
    entries = []
    for fit in sorted(fits, key=lambda fit: fit.radius or 0):
        sizes = np.bincount(fit.labels)
        entries.append(
            Cutoff(
                max_distance=fit.radius or 0,
                k=len(sizes),
                singletons=int((sizes == 1).sum()),
                largest=int(sizes.max()),
                labels=from_one(fit.labels).tolist(),
            )
        )
    return entries


def nearest_neighbours(space: Space, seed: int) -> NearestNeighbours:
    """The histogram of each item's nearest other item: by Tanimoto similarity under jaccard, or else by distance."""
    items, is_tanimoto = _measured_items(space, seed), space.metric == "jaccard"
    values = _as_reported(space, nearest_outside(space, items, np.arange(len(space))[np.newaxis])[0])
    edges = np.linspace(0, 1 if is_tanimoto else values.max() or 1, _BINS + 1)
    edges = edges.round(6) if is_tanimoto else edges
    return NearestNeighbours(
        measure="similarity" if is_tanimoto else "distance",
        n_measured=len(items),
        median=float(np.median(values)),
        edges=edges.tolist(),
        counts=np.histogram(values, edges)[0].tolist(),
    )


def folds_of(spec: Cluster, context: Context, space: Space, labels: Ints) -> Folds:
    """`labels` are from 0, and a noise item counts as a cluster of one."""
    assert spec.folds
    groups = singled_out(labels)
    if (n_groups := int(groups.max()) + 1) < spec.folds:
        raise InvalidInput(
            "too_few_clusters",
            f"`folds` is {spec.folds}, but a cluster stays whole and there are only {n_groups}. "
            "Ask for more clusters, or fewer folds.",
        )
    is_molecules = spec.as_one_dataset(context.dataset).type == "molecules"
    known = activities(context, spec, context.data(spec.dataset, Molecules)) if is_molecules else None
    folds = cluster_folds(groups, _strata(known, len(space)), spec.folds, spec.seed)
    at_random = np.random.default_rng(spec.seed).permutation(folds)
    distances = nearest_outside(space, _measured_items(space, spec.seed), np.stack([folds, at_random]))
    nearest, nearest_at_random = np.median(_as_reported(space, distances), axis=1)
    sizes = np.bincount(folds)
    if sizes.max() > _UNEVEN * sizes.mean():
        context.warn(
            f"The folds are uneven, from {sizes.min():,} to {counted(int(sizes.max()), 'item')}, since a cluster "
            "stays whole. Smaller clusters would even them out."
        )
    return Folds(
        of_items=(folds + 1).tolist(),
        folds=[_fold(fold + 1, folds == fold, groups, known) for fold in range(spec.folds)],
        measure="similarity" if space.metric == "jaccard" else "distance",
        nearest=nearest,
        nearest_at_random=nearest_at_random,
    )


def _fold(number: int, members: Flags, groups: Ints, known: Activities | None) -> Fold:
    fold = Fold(fold=number, size=int(members.sum()), clusters=len(np.unique(groups[members])))
    if known and known.hits and not any(any(classes or []) for classes in known.hits):  # One kind of hit.
        tested = [classes for item in np.flatnonzero(members) if (classes := known.hits[item]) is not None]
        fold.tested, fold.hits = len(tested), sum(map(bool, tested))
    return fold


def _strata(known: Activities | None, n_items: int) -> Ints:
    """Untested, inactive, and each class of hits; of many classes, the rarer ones share a stratum."""
    if known is None or known.hits is None:
        return np.zeros(n_items, np.int64)
    names = ["untested" if classes is None else f"hit {classes[0]}" if classes else "miss" for classes in known.hits]
    _, codes, sizes = np.unique(names, return_inverse=True, return_counts=True)
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.minimum(ranks[codes], _MOST_STRATA)


def _measured_items(space: Space, seed: int) -> Ints:
    n = len(space)
    return np.arange(n) if n <= _ALL_MEASURED else np.sort(np.random.default_rng(seed).choice(n, _SAMPLE, False))


def _as_reported(space: Space, distances: Floats) -> Floats:
    """Similarities are rounded, so that one on the edge of a bin falls where its exact value would."""
    return (1 - distances).round(6) if space.metric == "jaccard" else distances
