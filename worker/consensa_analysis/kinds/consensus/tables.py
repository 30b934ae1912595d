"""A consensus job's tables."""

import numpy as np

from consensa.kinds.consensus import ConsensusAtK, ConsensusResult
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_engine.consensus.summary import CORE_CONSENSUS


def by_k(result: ConsensusResult) -> Columns:
    names = ("k", "effect_size", "p_value", "consensus_score", "rcsi", "pac", "area", "delta_area", "silhouette")
    return {
        **columns_of(result.by_k, *names),
        "least_jaccard": [min(value or 0.0 for value in entry.jaccard) for entry in result.by_k],
        "sizes": [" ".join(map(str, entry.sizes)) for entry in result.by_k],
        **columns_of(result.by_k, "stability", "score"),
    }


def by_cluster(entries: list[ConsensusAtK]) -> Columns:
    return {
        "k": [entry.k for entry in entries for _ in entry.sizes],
        "cluster": [cluster + 1 for entry in entries for cluster in range(entry.k)],
        "size": [size for entry in entries for size in entry.sizes],
        "core_items": [int(n) for entry in entries for n in np.bincount(entry.labels, entry.core)[1:]],
        "consensus": [value for entry in entries for value in entry.cluster_consensus],
        "jaccard": [value for entry in entries for value in entry.jaccard],
    }


def statuses(result: ConsensusResult) -> list[str | None]:
    """`outlier`, `core` or `ambiguous`; None for any other item whose consensus is unknown."""
    outlying = set(result.outliers)
    return [
        "outlier" if id in outlying else None if value is None else "core" if value >= CORE_CONSENSUS else "ambiguous"
        for id, value in zip(result.ids, result.item_consensus, strict=True)
    ]


def outliers(result: ConsensusResult) -> Columns:
    clusters = dict(zip(result.ids, result.clusters, strict=True))
    return {"id": result.outliers, "cluster": [clusters[id] for id in result.outliers]}


def assignments(result: ConsensusResult) -> Columns:
    status = statuses(result)
    return {
        "id": result.ids,
        "cluster": result.clusters,
        **{f"k{entry.k}": entry.labels for entry in result.by_k},
        "item_consensus": result.item_consensus,
        "status": status,
        "outlier": [value == "outlier" for value in status],
    }


def by_item(result: ConsensusResult) -> Columns:
    return {"id": result.ids, **{f"k{entry.k}": entry.item_consensus for entry in result.by_k}}
