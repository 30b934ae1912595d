"""The tables, figures and sections that `cluster` and `explore` share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from consensa.schemas.validity import Agreement, GapChoice, Indices, Partition
from consensa_analysis.preparation.items import prepare
from consensa_analysis.report.clusters.charts import SILHOUETTES, Charts, listed_charts
from consensa_analysis.report.clusters.clustering import BY_SILHOUETTE, Cut, clustering_of, offered_ks, silhouettes_of
from consensa_analysis.report.figures.dendrogram import Marks, tree_with_clusters
from consensa_analysis.report.figures.silhouettes import silhouettes
from consensa_analysis.report.figures.style import ACCENT, MUTED
from consensa_analysis.report.newick import newick
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Chart, Document, Finished, Plot, Sheet, View
from consensa_analysis.results.numbers import numbers
from consensa_engine.arrays import Array, Floats, Ints, Singles
from consensa_engine.numeric.ratio import ratio

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Job = Finished[Any, Any]
"""Its spec is an `ItemsSpec`, and its result an `ItemsResult` with `k`, `by_k`, `gap` and `agreement`."""

FITTED = "fitted"
"""The artifact's name."""

_TREE = "The tree, over its clusters' colours."
_SEPARATIONS = ((0.7, "very well separated"), (0.5, "well separated"), (0.25, "weakly separated"))
_CURVES = {
    "silhouette": "Silhouette ↑",
    "calinski_harabasz": "Calinski-Harabasz ↑",
    "davies_bouldin": "Davies-Bouldin ↓",
    "inertia": "Inertia",
    "bic": "BIC ↓",
}


@dataclass(frozen=True)
class Fitted:
    """What is kept of the chosen partition, for its tables and figures."""

    silhouettes: Singles
    tree: Floats | None = None
    probabilities: Floats | None = None
    """Each item's strength of membership."""


def partition_columns(entries: Sequence[Partition]) -> Columns:
    """A row for each partition. Columns that only some jobs fill are left out where they are empty."""
    extras = [name for name in ("gap", "gap_se", "bic", "noise") if any(getattr(e, name, None) for e in entries)]
    sizes = [", ".join(map(str, entry.sizes[:20])) + (", …" if entry.k > 20 else "") for entry in entries]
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
    result, fitted, items = job.result, job.artifact(FITTED, Fitted), prepare(job.storage, job.spec)
    offered = offered_ks([entry.k for entry in result.by_k], k)
    labelings = {entry.k: np.array(entry.labels) for entry in result.by_k if entry.k in offered}
    labelings.setdefault(k, np.ones(result.n_items, np.int64))
    others = [other for other in labelings if other != result.k]
    widths: dict[int, Array] = {result.k: fitted.silhouettes}
    widths.update(zip(others, silhouettes_of(items.space, [labelings[other] for other in others]), strict=True))
    cuts = [
        Cut(
            each,
            labels,
            widths[each],
            {"silhouette": _mean_silhouettes(labels, widths[each])},
            None,
            fitted.tree,
            widths[each],
        )
        for each, labels in labelings.items()
    ]
    return Charts(clustering_of(job, items, k, cuts, BY_SILHOUETTE))


def separation_sentence(silhouette: float | None) -> str:
    """A mean silhouette in words, by Kaufman and Rousseeuw's grades."""
    if silhouette is None:
        return "How well the clusters are separated is undefined here."
    grade = next((words for least, words in _SEPARATIONS if silhouette > least), "hardly separated")
    return f"The clusters are {grade}: their mean silhouette is {silhouette:.2f}, where 1 is perfect and 0 is none."


def tree_chart(charts: Charts, cut: Cut, caption: str = "", marks: Marks | None = None) -> list[Chart]:
    """The tree over the clusters of this cut, if there is a tree."""
    draw = partial(charts.dendrogram, cut, marks)
    return [] if cut.tree is None else [Chart(f"dendrogram_k{cut.k}", f"{_TREE} {caption}".strip(), draw)]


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
    if len(result.by_k) > 1 or result.gap:
        caption = "The indices at each k. Arrows point the better way, and the dotted line is the k chosen."
        views.append(
            Plot(
                "indices",
                caption,
                lambda f: _curves(f, result.by_k, result.gap, result.k),
                (8, 5 if _n_curves(result) > 3 else 2.6),
            )
        )
    return [*views, *agreement_views(result.agreement)]


def agreement_views(agreement: list[Agreement]) -> list[View]:
    return [Sheet("agreement", "Agreement with known classes.", lambda: _agreement(agreement))] if agreement else []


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
            f"{_TREE} {caption}".strip(),
            lambda: tree_with_clusters(tree_of(job), np.array(job.result.clusters), ids, marks()),
        ),
        Document("tree.nwk", f"The tree in the Newick format. {caption}".strip(), text),
    ]


def tree_of(job: Job) -> Floats:
    tree = job.artifact(FITTED, Fitted).tree
    assert tree is not None
    return tree


def _agreement(agreement: list[Agreement]) -> Columns:
    return columns_of(agreement, *Agreement.model_fields)


def _n_curves(result: Any) -> int:
    table = partition_columns(result.by_k)
    return sum(any(table.get(name, [])) for name in (*_CURVES, "gap"))


def _curves(figure: "Figure", entries: Sequence[Partition], gap: GapChoice | None, chosen: int) -> None:
    ks = [entry.k for entry in entries]
    table = partition_columns(entries)
    shown = [(title, ks, table[name], None) for name, title in _CURVES.items() if any(table.get(name, []))]
    panels: list[tuple[str, list[int], list[Any], Floats | None]] = [*shown]
    if gap and "gap" in table:
        errors = np.array([gap.at_one_se, *table["gap_se"]], float)
        panels.append(("Gap ↑", [1, *ks], [gap.at_one, *table["gap"]], errors))
    down, inch = 1 + (len(panels) > 3), 1 / figure.get_figheight()
    figure.subplots_adjust(left=0.08, right=0.99, bottom=0.5 * inch, top=1 - 0.3 * inch, wspace=0.35, hspace=0.5)
    for position, (title, along, values, bars) in enumerate(panels, 1):
        axes = figure.add_subplot(down, -(-len(panels) // down), position, title=title, xlabel="k")
        axes.errorbar(along, np.array(values, float), bars, marker="o", markersize=3.5, color=ACCENT, capsize=2)
        axes.axvline(chosen, color=MUTED, linestyle=":")
        axes.set_xticks(along[:: -(-len(along) // 6)])
