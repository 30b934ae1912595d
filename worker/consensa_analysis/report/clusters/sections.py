"""The sections that the report of any clustering has. Each follows the reader's choice of k."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from consensa.wording import listing
from consensa_analysis.report.clusters.charts import SILHOUETTES, Charts, expression_caption, tree_caption
from consensa_analysis.report.clusters.clustering import Clustering, Cut
from consensa_analysis.report.clusters.findings import MOST_NAMED, findings
from consensa_analysis.report.clusters.known import Annotation, followed, make_up
from consensa_analysis.report.figures.dendrogram import Marks, tree_with_clusters
from consensa_analysis.report.page import AtK, Beside, Block, Figures, Grid, Page, Section
from consensa_analysis.report.sheets import Columns, rows_at
from consensa_analysis.report.users_columns import free_name, with_users_columns
from consensa_analysis.report.views import Chart, file_stem
from consensa_analysis.results.numbers import number, numbers
from consensa_engine.arrays import Ints

_MOST_CROSSED, _MOST_COLUMNS, _MOST_CLASSES = 6, 20, 200
"""The annotations that get a table of counts, and that table's clusters and classes."""
_ALL_PRINTED, _MOST_AMBIGUOUS, _MOST_CLUSTERS = 200, 500, 5000
"""The members that are all shown at once, and the rows of the tables of ambiguous items and of clusters."""
_RENAMING = "{} (annotation)"


def clusters_page(
    charts: Charts, title: str, answer: str, how_sure: Callable[[Cut], str], sections: list[Section], methods: str
) -> Page:
    """The clusters and the known classes; then the kind's own sections; then the members."""
    clustering = charts.clustering
    listed = [_clusters(charts), *_known_classes(clustering), *sections, _members(clustering)]
    labels = {k: cut.labels for k, cut in clustering.cuts.items()}
    return Page(title, answer, listed, methods, findings(charts, how_sure), labels, clustering.k)


def at_each_k(clustering: Clustering, blocks: Callable[[Cut], Sequence[Block]]) -> AtK:
    return AtK({k: blocks(cut) for k, cut in clustering.cuts.items()})


def figures_at_each_k(charts: Charts, *makers: Callable[[Charts, Cut], Sequence[Chart | str]]) -> AtK:
    """Side by side, whichever figures the makers have for a cut."""
    return at_each_k(
        charts.clustering, lambda cut: [Figures(*(chart for make in makers for chart in make(charts, cut)), across=2)]
    )


def expression_section(charts: Charts) -> list[Section]:
    """For a kind that has no other figure to put beside the heatmap of the features."""
    if charts.clustering.measured is None:
        return []
    return [Section("How they differ", figures_at_each_k(charts, expression_chart))]


def expression_chart(charts: Charts, cut: Cut) -> list[Chart]:
    if charts.clustering.measured is None:
        return []
    caption = expression_caption(charts.clustering.noun)
    return [Chart(f"expression_heatmap_k{cut.k}", caption, partial(charts.expression_heatmap, cut))]


def tree_chart(charts: Charts, cut: Cut, about_marks: str = "", marks: Marks | None = None) -> list[Chart]:
    """The tree over the clusters of this cut, if there is a tree."""
    if cut.tree is None:
        return []
    draw = partial(tree_with_clusters, cut.tree, cut.labels, charts.clustering.ids, marks)
    return [Chart(f"dendrogram_k{cut.k}", tree_caption(about_marks), draw)]


def _silhouette_chart(charts: Charts, cut: Cut) -> list[Chart]:
    if cut.silhouettes is None or len(cut.clusters) < 2:
        return []
    n_measured = np.count_nonzero(np.isfinite(cut.silhouettes))
    caption = SILHOUETTES + (f" It covers {n_measured:,} of the items." if n_measured < len(cut.labels) else "")
    return [Chart(f"silhouettes_k{cut.k}", caption, partial(charts.silhouettes, cut))]


def _clusters(charts: Charts) -> Section:
    clustering = charts.clustering
    tables = at_each_k(clustering, lambda cut: [Grid(_cluster_columns(charts, cut), most=25, name="clusters")])
    if clustering.space is None:
        return Section("The clusters", tables)
    return Section("The clusters", tables, Beside(charts.scatter_block(), figures_at_each_k(charts, _silhouette_chart)))


def _cluster_columns(charts: Charts, cut: Cut) -> Columns:
    clustering, clusters = charts.clustering, cut.largest(_MOST_CLUSTERS).tolist()
    columns: Columns = {"cluster": clusters, clustering.noun.several: cut.sizes[clusters].tolist()}
    if len(cut.clusters) < 2:
        return columns
    if np.isfinite(cut.certainty).any():
        ambiguous = np.bincount(np.maximum(cut.labels, 0)[clustering.ambiguous(cut)], minlength=len(cut.sizes))
        columns["ambiguous"] = ambiguous[clusters].tolist()
    columns |= {name: [values[cluster - 1] for cluster in clusters] for name, values in cut.by_cluster.items()}
    if annotation := followed(clustering.annotations, cut.labels):
        phrases = make_up(annotation, cut.labels)
        columns[free_name(annotation.name, columns, _RENAMING)] = [phrases.get(cluster) for cluster in clusters]
    if clustering.measured is not None and (phrases := charts.contrasts.phrases(cut)):
        columns[free_name("features", columns, _RENAMING)] = [phrases.get(cluster) for cluster in clusters]
    return columns


def _known_classes(clustering: Clustering) -> list[Section]:
    known = [annotation for annotation in clustering.annotations if annotation.classes]
    if not known:
        return []

    def blocks(cut: Cut) -> list[Block]:
        tables = [entry.counts(cut.labels) for entry in known]
        agreement: Columns = {
            "annotation": [entry.name for entry in known],
            "classes": [int(np.count_nonzero(table.column_sizes)) for table in tables],
            "n_items": [table.total for table in tables],
            "ari": [number(table.ari()) for table in tables],
            "nmi": [number(table.nmi()) for table in tables],
        }
        counts = [
            Grid(class_counts(entry, cut), most=25, name=f"counts_{file_stem(entry.name)}")
            for entry in known[:_MOST_CROSSED]
        ]
        about = "ARI and NMI are 1 where the clusters are the known classes. ARI is about 0 by chance."
        return [*counts, about, Grid(agreement, most=10, name="agreement")]

    text = "How many items of each known class are in each cluster."
    if others := [entry.name for entry in known[_MOST_CROSSED:]]:
        text += f" The clusters follow {listing(others, 3)} least, so those have only their agreement here."
    return [Section("Known classes", text, at_each_k(clustering, blocks))]


def class_counts(annotation: Annotation, cut: Cut) -> Columns:
    """A row for each of the commonest classes, and a column for each of the largest clusters."""
    assert annotation.classes
    table = annotation.counts(cut.labels)
    classes = np.sort(np.argsort(-table.column_sizes, kind="stable")[:_MOST_CLASSES])

    def counts_in(clusters: Ints | list[int]) -> list[int]:
        cells = np.isin(table.rows, clusters)
        counts = np.bincount(table.columns[cells], table.counts[cells], table.shape[1])
        return [int(count) for count in counts[classes]]

    largest = cut.largest(_MOST_COLUMNS)
    columns: Columns = {f"cluster {cluster}": counts_in([cluster]) for cluster in largest.tolist()}
    if len(others := np.setdiff1d(cut.clusters, largest)):
        columns["other clusters"] = counts_in(others)
    if cut.sizes[0]:
        columns["no cluster"] = counts_in([0])
    columns["total"] = table.column_sizes[classes].tolist()
    return {
        free_name(annotation.name, columns, _RENAMING): [annotation.classes.levels[level] for level in classes],
        **columns,
    }


def _members(clustering: Clustering) -> Section:
    n, answer = len(clustering.ids), clustering.answer
    items = clustering.shown[np.argsort(answer.labels[clustering.shown], kind="stable")]
    by_k = {k: _membership(clustering, cut, items) for k, cut in clustering.cuts.items()}
    columns: Columns = {"id": [clustering.ids[item] for item in items.tolist()], **by_k[clustering.k]}
    columns = with_users_columns(columns, rows_at(clustering.columns, items.tolist()), _RENAMING)
    text = f"An ambiguous item is {clustering.certainty.meaning}."
    if len(items) < n:
        text += (
            f" To stay light, this page lists {len(items):,} of the {n:,} items: a random sample, with some of every "
            "cluster and the small ones whole. Its counts cover them all, and so does assignments.csv."
        )
    most = _ALL_PRINTED if n <= _ALL_PRINTED else 50
    by_k[clustering.k] = {}  # `columns` holds these already.
    members = Grid(columns, most=most, name="members", by_k=by_k, filter_by="cluster")
    return Section("Members", text, members, at_each_k(clustering, partial(_ambiguous, clustering)))


def _membership(clustering: Clustering, cut: Cut, items: Ints) -> Columns:
    certainty = cut.certainty[items]
    cases = [
        clustering.outliers[items],
        cut.labels[items] < 0,
        clustering.ambiguous(cut)[items],
        np.isfinite(certainty),
    ]
    statuses: list[Any] = ["outlier", "noise", "ambiguous", "core", None]
    return {
        "cluster": cut.labels[items].tolist(),
        "status": [statuses[case] for case in np.select(cases, range(4), 4).tolist()],
        clustering.certainty.name: numbers(certainty.astype(np.float64).round(3)),
    }


def _ambiguous(clustering: Clustering, cut: Cut) -> list[Block]:
    """Those that are too many for the answer to name."""
    items = np.flatnonzero(clustering.ambiguous(cut))
    if len(items) <= MOST_NAMED:
        return []
    shown = items[np.argsort(cut.certainty[items], kind="stable")[:_MOST_AMBIGUOUS]]
    columns = {"id": [clustering.ids[item] for item in shown], **_membership(clustering, cut, shown)}
    del columns["status"]
    which = "The ambiguous items" if len(shown) == len(items) else f"The {len(shown)} most ambiguous items"
    return [f"{which}, with the least certain first.", Grid(columns, most=10, name="ambiguous")]
