"""Placing items in a tree of sub-clusters: each goes down from split to split, by that split's own model."""

from dataclasses import dataclass

import numpy as np

from consensa.kinds.assign import AssignResult
from consensa_analysis.data.tree import ROOT, path_of
from consensa_analysis.kinds.assign.frozen import Frozen
from consensa_engine.arrays import Floats, Ints


@dataclass(frozen=True)
class _Reached:
    """For each item, were it to enter a group."""

    leaf: Ints
    confidence: Floats
    """The least on its way."""
    runner_up: Ints
    """The leaf that it would have reached by the other turn at that step."""


def in_leaves(frozen: Frozen, by_split: dict[str, AssignResult]) -> AssignResult:
    """One result from those of every split. What is said of outliers and distances is the first split's."""
    first, labels = by_split[ROOT], frozen.model.labels
    reached = _descend(frozen, by_split, ROOT)
    clusters, sizes = np.unique(labels, return_counts=True)
    changes = {
        "clusters": reached.leaf.tolist(),
        "confidence": np.where(reached.leaf > 0, reached.confidence, 0).tolist(),
        "runner_up": [None if leaf < 0 else leaf for leaf in reached.runner_up.tolist()],
        "training_sizes": dict(zip(clusters.tolist(), sizes.tolist(), strict=True)),
        "training_agreement": min(each.training_agreement for each in by_split.values()),
        "missing_features": list(dict.fromkeys(name for each in by_split.values() for name in each.missing_features)),
        "splits": len(by_split),
    }
    return first.model_copy(update=changes)


def _descend(frozen: Frozen, by_split: dict[str, AssignResult], path: str) -> _Reached:
    result = by_split[path]
    n, split = result.n_items, frozen.splits[path]
    shape = max(result.training_sizes) + 1, n  # Row 0 is for an item that could not be measured.
    leaves, confidences, runners_up = np.full(shape, -1), np.ones(shape), np.full(shape, -1)
    for cluster in result.training_sizes:
        if (part := path_of(path, cluster)) in by_split:
            below = _descend(frozen, by_split, part)
            leaves[cluster], confidences[cluster], runners_up[cluster] = below.leaf, below.confidence, below.runner_up
        else:
            leaves[cluster] = frozen.model.labels[split.items[split.model.labels == cluster][0]]
    items, confidence = np.arange(n), np.array(result.confidence)
    chosen, rival = np.maximum(result.clusters, 0), np.array([cluster or 0 for cluster in result.runner_up])
    closest_here = confidence <= confidences[chosen, items]
    return _Reached(
        leaves[chosen, items],
        np.minimum(confidence, confidences[chosen, items]),
        np.where(closest_here, leaves[rival, items], runners_up[chosen, items]),
    )
