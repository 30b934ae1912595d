"""The tables, figures and sections that `cluster` and `explore` share."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from consensa.schemas.validity import Indices, Partition
from consensa_analysis.report.clusters.charts import SILHOUETTES, Charts, listed_charts, tree_caption
from consensa_analysis.report.clusters.clustering import (
    BY_SILHOUETTE,
    Cut,
    clustering_of,
    offered_ks,
    prepared,
    silhouettes_of,
)
from consensa_analysis.report.clusters.known import agreement_views
from consensa_analysis.report.figures.dendrogram import Marks, tree_with_clusters
from consensa_analysis.report.figures.indices import indices_plot
from consensa_analysis.report.figures.silhouettes import silhouettes
from consensa_analysis.report.newick import newick
from consensa_analysis.report.page import Block, Figures, Grid
from consensa_analysis.report.phrases import first_few
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Chart, Document, Finished, Sheet, View
from consensa_analysis.results.numbers import numbers
from consensa_analysis.results.partitions import FITTED, Fitted
from consensa_engine.arrays import Array, Floats, Ints
from consensa_engine.numeric.ratio import ratio

Job = Finished[Any, Any]
"""Its spec is an `ItemsSpec`, and its result an `ItemsResult` with `k`, `by_k`, `gap` and `agreement`."""


_SEPARATIONS = ((0.7, "very well separated"), (0.5, "well separated"), (0.25, "weakly separated"))


def partition_columns(entries: Sequence[Partition]) -> Columns:
    """A row for each partition. Columns that only some jobs fill are left out where they are empty."""
    extras = [name for name in ("gap", "gap_se", "bic", "noise") if any(getattr(e, name, None) for e in entries)]
    sizes = [first_few(entry.sizes, 20) for entry in entries]
    return {**columns_of(entries, "k", *Indices.model_fields, *extras), "sizes": sizes}


def assignment_columns(job: Job) -> Columns:
    result = job.result
    fitted = job.artifact(FITTED, Fitted)
    columns: Columns = {"id": result.ids, "cluster": result.clusters}
    if len(result.by_k) > 1:
        columns |= {f"k{entry.k}": entry.labels for entry in result.by_k}
    columns["silhouette"] = numbers(fitted.silhouettes.astype(np.float64).round(6))
    if fitted.probabilities is not None:
        columns["probability"] = numbers(fitted.probabilities.round(6))
    return columns


def cluster_columns(job: Job) -> Columns:
    """Each cluster's size and mean silhouette."""
    labels = np.array(job.result.clusters)
    means = _mean_silhouettes(labels, job.artifact(FITTED, Fitted).silhouettes)
    sizes = np.bincount(np.maximum(labels, 0))[1:].tolist()
    return {"cluster": list(range(1, len(means) + 1)), "size": sizes, "silhouette": means}


def _mean_silhouettes(labels: Ints, widths: Array) -> list[float | None]:
    clusters = np.maximum(labels, 0)
    sums, counts = (np.bincount(clusters, weights)[1:] for weights in (np.nan_to_num(widths), np.isfinite(widths)))
    return numbers(ratio(sums, counts))


def partition_charts(job: Job, k: int) -> Charts:
    """Every partition tried, with the answer at `k`. If that was not tried it is 1, and all the items are one group."""
    result, fitted, space = job.result, job.artifact(FITTED, Fitted), job.once(prepared).space
    offered = offered_ks([entry.k for entry in result.by_k], k)
    labelings = {entry.k: np.array(entry.labels) for entry in result.by_k if entry.k in offered}
    labelings.setdefault(k, np.ones(result.n_items, np.int64))
    others = [other for other in labelings if other != result.k]
    widths: dict[int, Array] = {result.k: fitted.silhouettes}
    widths.update(zip(others, silhouettes_of(space, [labelings[other] for other in others]), strict=True))
    cuts = []
    for each_k, labels in labelings.items():
        by_cluster: Columns = {"silhouette": _mean_silhouettes(labels, widths[each_k])}
        cuts.append(Cut(each_k, labels, widths[each_k], by_cluster, tree=fitted.tree, silhouettes=widths[each_k]))
    return Charts(clustering_of(job, k, cuts, BY_SILHOUETTE))


def separation_sentence(job: Job, k: int) -> str:
    """The mean silhouette at this k in words, by Kaufman and Rousseeuw's grades."""
    silhouette = next(entry.silhouette for entry in job.result.by_k if entry.k == k)
    if silhouette is None:
        return "How well the clusters are separated is undefined here."
    grade = next((words for least, words in _SEPARATIONS if silhouette > least), "hardly separated")
    return f"The clusters are {grade}: their mean silhouette is {silhouette:.2f}, where 1 is perfect and 0 is none."


def partition_views(job: Job, charts_of: Callable[[Any], Charts]) -> list[View]:
    result = job.result
    views: list[View] = [
        Sheet("by_k", "The validity indices of each partition tried.", lambda: partition_columns(result.by_k)),
        Sheet("clusters", "Each cluster's size and mean silhouette.", lambda: cluster_columns(job)),
        *listed_charts(job, charts_of),
        Chart(
            "silhouettes",
            SILHOUETTES,
            lambda: silhouettes(job.artifact(FITTED, Fitted).silhouettes, np.array(result.clusters)),
        ),
    ]
    if _has_curves(job):
        views.append(indices_plot(partition_columns(result.by_k), result.gap, result.k))
    return [*views, *agreement_views(result.agreement)]


def indices_blocks(job: Job, k: int) -> list[Block]:
    """The indices as curves, if there are any, and as a table with this k marked."""
    table = Grid(partition_columns(job.result.by_k), mark=("k", k))
    return [Figures("indices"), table] if _has_curves(job) else [table]


def _has_curves(job: Job) -> bool:
    return len(job.result.by_k) > 1 or job.result.gap is not None


def tree_views(job: Job, caption: str = "", marks: Callable[[], Marks] = dict) -> list[View]:
    """The tree as a figure and as Newick. `marks` name the nodes in both."""
    ids = job.result.ids

    def text() -> list[bytes]:
        texts = marks()
        names = [texts[step][0] if step in texts else "" for step in range(len(ids) - 1)] if texts else None
        return [newick(tree_of(job), ids, names).encode()]

    return [
        Chart(
            "dendrogram",
            tree_caption(caption),
            lambda: tree_with_clusters(tree_of(job), np.array(job.result.clusters), ids, marks()),
        ),
        Document("tree.nwk", f"The tree in the Newick format. {caption}".strip(), text),
    ]


def tree_of(job: Job) -> Floats:
    tree = job.artifact(FITTED, Fitted).tree
    assert tree is not None
    return tree
