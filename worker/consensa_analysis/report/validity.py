"""The tables, figures and sections that `cluster` and `explore` share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from consensa.schemas.validity import Agreement, GapChoice, Indices, Partition
from consensa_analysis.data.model import MODEL, Model
from consensa_analysis.preparation.items import prepare
from consensa_analysis.report.figures import clusters
from consensa_analysis.report.figures.dendrogram import cut_tree_figure, tree_size
from consensa_analysis.report.figures.style import ACCENT, MUTED
from consensa_analysis.report.newick import newick
from consensa_analysis.report.page import Grid, Section
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Document, Finished, Plot, Sheet, View
from consensa_analysis.results.numbers import numbers
from consensa_engine.arrays import Floats, Singles
from consensa_engine.numeric.ratio import ratio

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Job = Finished[Any, Any]
"""Its spec is an `ItemsSpec`, and its result an `ItemsResult` with `k`, `by_k`, `gap` and `agreement`."""

FITTED = "fitted"
"""The artifact's name."""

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
    labels = np.maximum(job.result.clusters, 0)
    widths = job.artifact(FITTED, Fitted).silhouettes
    sums, counts = (np.bincount(labels, weights)[1:] for weights in (np.nan_to_num(widths), np.isfinite(widths)))
    return {
        "cluster": list(range(1, len(sums) + 1)),
        "size": np.bincount(labels)[1:].tolist(),
        "silhouette": numbers(ratio(sums, counts)),
    }


def partition_views(job: Job) -> list[View]:
    result = job.result
    views: list[View] = [
        Sheet("by_k", "The validity indices of each partition tried.", lambda: partition_columns(result.by_k)),
        Sheet("clusters", "Each cluster's size and mean silhouette.", lambda: cluster_columns(job)),
        Plot("pca", "The items on their first two axes. Hollow points are in doubt.", lambda f: _scatter(job, f)),
        Plot("silhouettes", "Each item's silhouette. Below 0, another cluster is nearer.", lambda f: _widths(job, f)),
    ]
    if len(result.by_k) > 1 or result.gap:
        caption = "The indices at each k. Arrows point the better way, and the dotted line is the k chosen."
        views.append(Plot("indices", caption, lambda f: _curves(f, result.by_k, result.gap, result.k), (10, 2.5)))
    return [*views, *agreement_views(result.agreement)]


def agreement_views(agreement: list[Agreement]) -> list[View]:
    return [Sheet("agreement", "Agreement with known classes.", lambda: _agreement(agreement))] if agreement else []


def tree_views(job: Job, caption: str = "", marks: Callable[[], dict[int, tuple[str, bool]]] = dict) -> list[View]:
    """The tree as a figure and as Newick. `marks` are those of `cut_tree_figure`, and name the nodes in both."""
    ids = job.result.ids

    def text() -> list[bytes]:
        texts = marks()
        names = [texts[step][0] if step in texts else "" for step in range(len(ids) - 1)] if texts else None
        return [newick(tree_of(job), ids, names).encode()]

    return [
        Plot(
            "dendrogram",
            f"The tree, over its clusters' colours. {caption}".strip(),
            lambda figure: cut_tree_figure(figure, tree_of(job), np.array(job.result.clusters), ids, marks()),
            tree_size(len(ids)),
        ),
        Document("tree.nwk", f"The tree in the Newick format. {caption}".strip(), text),
    ]


def tree_of(job: Job) -> Floats:
    tree = job.artifact(FITTED, Fitted).tree
    assert tree is not None
    return tree


def agreement_section(agreement: list[Agreement]) -> list[Section]:
    text = "ARI and NMI are 1 where the clusters are the known classes. ARI is about 0 by chance."
    return [Section("Known classes", text, Grid(_agreement(agreement)))] if agreement else []


def _agreement(agreement: list[Agreement]) -> Columns:
    return columns_of(agreement, *Agreement.model_fields)


def _scatter(job: Job, figure: "Figure") -> None:
    model = job.artifact(MODEL, Model)
    clusters.scatter(figure, prepare(job.storage, job.spec).space, model.labels, job.result.ids, model.core)


def _widths(job: Job, figure: "Figure") -> None:
    clusters.silhouettes(figure, job.artifact(FITTED, Fitted).silhouettes, np.array(job.result.clusters))


def _curves(figure: "Figure", entries: Sequence[Partition], gap: GapChoice | None, chosen: int) -> None:
    ks = [entry.k for entry in entries]
    table = partition_columns(entries)
    shown = [(title, ks, table[name], None) for name, title in _CURVES.items() if any(table.get(name, []))]
    panels: list[tuple[str, list[int], list[Any], Floats | None]] = [*shown]
    if gap and "gap" in table:
        errors = np.array([gap.at_one_se, *table["gap_se"]], float)
        panels.append(("Gap ↑", [1, *ks], [gap.at_one, *table["gap"]], errors))
    figure.subplots_adjust(left=0.06, right=0.99, bottom=0.18, top=0.88, wspace=0.42)
    for position, (title, along, values, bars) in enumerate(panels, 1):
        axes = figure.add_subplot(1, len(panels), position, title=title, xlabel="k")
        axes.errorbar(along, np.array(values, float), bars, marker="o", markersize=3.5, color=ACCENT, capsize=2)
        axes.axvline(chosen, color=MUTED, linestyle=":")
        axes.set_xticks(along[:: -(-len(along) // 6)])
