"""The figures of a clustering, at any k."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from consensa_analysis.report.clusters.clustering import Clustering, Cut
from consensa_analysis.report.clusters.features import Contrasts
from consensa_analysis.report.clusters.known import tracks
from consensa_analysis.report.figures import heatmap as heatmaps
from consensa_analysis.report.figures.colouring import Colouring, by_cluster, by_value
from consensa_analysis.report.figures.drawing import Drawing
from consensa_analysis.report.figures.heatmap import MOST_CELLS, Side
from consensa_analysis.report.figures.profiles import value_heatmap
from consensa_analysis.report.figures.scatter import Plane, euclidean_rows, principal_plane, scatter
from consensa_analysis.report.figures.silhouettes import silhouettes
from consensa_analysis.report.figures.style import MOST_LABELS
from consensa_analysis.report.nouns import Noun
from consensa_analysis.report.page import Scatter
from consensa_analysis.report.sampling import evenly, thinned
from consensa_analysis.report.views import Chart, Finished
from consensa_engine.arrays import Floats, Ints
from consensa_engine.cluster.leaves import leaf_spans
from consensa_engine.consensus.votes import Votes
from consensa_engine.numeric.moments import z_scores
from consensa_engine.numeric.tsne import tsne_map
from consensa_engine.space import Space

PCA = "The items on their first two axes. Hollow points are ambiguous, and outliers are left out."
MAP = (
    "A t-SNE map, on which items that are alike lie close. The sizes of its groups, and the gaps between them, mean "
    "little. Hollow points are ambiguous, and outliers are left out."
)
SILHOUETTES = "Each item's silhouette. Below 0, another cluster is nearer."
_MOST_SCALED, _MOST_ANCHORS = 2000, 1500
"""The items that are plotted from their distances alone, and those of a map that exact t-SNE places."""
_MOST_FEATURES = 28
_MAPPED_FROM, _CELLS_MAPPED_FROM = 10_000, 200


def has_map(noun: Noun, n_items: int) -> bool:
    """Two principal components cannot hold apart the many groups that so many items have."""
    return noun.one != "compound" and n_items >= (_CELLS_MAPPED_FROM if noun.one == "cell" else _MAPPED_FROM)


def tree_caption(about_marks: str) -> str:
    return f"The tree, over its clusters' colours. {about_marks}".strip()


def expression_caption(noun: Noun) -> str:
    if noun.one == "gene":
        return f"The values as they were clustered. Past {MOST_CELLS} items, an even sample is drawn."
    return (
        f"Up to {_MOST_FEATURES} features, as z-scores: those highest in each cluster or, without clusters, the most "
        "variable. They were chosen to differ, so their blocks are no evidence of clusters."
    )


@dataclass(frozen=True, eq=False)
class Charts:
    """Draws one clustering. What its figures share, such as the plane of the scatter, is computed once."""

    clustering: Clustering

    @cached_property
    def contrasts(self) -> Contrasts:
        return Contrasts(self.clustering)

    def pca(self) -> Drawing:
        return scatter(self._principal_plane, self._colouring(self.clustering.answer))

    def map(self) -> Drawing:
        return scatter(self._map_plane, self._colouring(self.clustering.answer))

    def scatter_block(self) -> Scatter:
        """The map if the job has one, and otherwise the principal components."""
        clustering, n_plotted = self.clustering, len(self._plotted)
        mapped = has_map(clustering.noun, len(clustering.ids))
        name, caption, plane = ("map", MAP, self._map_plane) if mapped else ("pca", PCA, self._principal_plane)
        if n_plotted < np.count_nonzero(~clustering.outliers):
            caption += (
                f" It shows {n_plotted:,} of the {len(clustering.ids):,} items: a random sample, in which small "
                "clusters have more than their share so that they stay visible."
            )
        by_k = {k: self._colouring(cut) for k, cut in clustering.cuts.items()}
        return Scatter(name, caption, plane, by_k, [entry.colouring(self._plotted) for entry in clustering.annotations])

    def consensus_heatmap(self, cut: Cut, votes: Votes, pac: float | None) -> Drawing:
        """The matrix in the order of the cut's tree. Of many items it shows an even sample."""
        assert cut.tree is not None
        leaves = _leaves(cut.tree)
        columns = self._side(cut, cut.items_at(leaves), cut.tree)
        cells = by_value("Consensus", votes.among(leaves).consensus(), (0, 1), "Blues")
        title = f"Consensus at k = {cut.k}" + ("" if pac is None else f" (PAC {pac:.2f})")
        unnamed = Side((), columns.tree, columns.tracks, columns.title)
        return heatmaps.heatmap(cells, Side(columns.names), unnamed, title, square=True)

    def expression_heatmap(self, cut: Cut) -> Drawing:
        """The items lie in the order of the cut's tree or, without one, of a tree within each cluster.

        Genes go in the rows, with all their values; any other items go in the columns.
        """
        clustering = self.clustering
        of_genes = clustering.noun.one == "gene"
        features = np.arange(len(clustering.features)) if of_genes else self.contrasts.telling(cut, _MOST_FEATURES)
        if (tree := cut.tree) is not None:
            items = cut.items_at(_leaves(tree))
        else:
            items = thinned([cut.labels], MOST_CELLS)
            tree = heatmaps.likeness_tree(z_scores(clustering.values_of(items)[:, features]), cut.labels[items])
            items = items if tree is None else items[leaf_spans(tree).order]
        shown, names = clustering.values_of(items)[:, features], [clustering.features[feature] for feature in features]
        if of_genes:
            return value_heatmap(shown, names, self._side(cut, items, tree))
        title = f"The features at k = {cut.k}" if cut.k > 1 else "The most variable features"
        return heatmaps.z_score_heatmap(shown.T, names, self._side(cut, items, tree), title)

    def silhouettes(self, cut: Cut) -> Drawing:
        assert cut.silhouettes is not None
        return silhouettes(cut.silhouettes, cut.labels if cut.covered is None else cut.labels[cut.covered])

    def _side(self, cut: Cut, items: Ints, tree: Floats | None) -> Side:
        clustering = self.clustering
        names = [clustering.ids[item] for item in items] if len(items) <= MOST_LABELS else []
        title = clustering.noun.some_of(len(items), len(clustering.ids))
        return Side(names, tree, [by_cluster(cut.labels[items]), *tracks(clustering.annotations, items)], title)

    def _colouring(self, cut: Cut) -> Colouring:
        return by_cluster(cut.labels[self._plotted], self.clustering.ambiguous(cut)[self._plotted])

    @cached_property
    def _plotted(self) -> Ints:
        """Outliers would take the axes for themselves."""
        clustering = self.clustering
        assert clustering.space is not None
        items = clustering.some(_MOST_SCALED) if clustering.space.points is None else clustering.shown
        return items[~clustering.outliers[items]]

    @cached_property
    def _space(self) -> Space:
        space = self.clustering.space
        assert space is not None
        if space.points is not None:
            space = Space(space.points, space.metric)  # Without its matrix, which a subset would copy.
        return space if len(self._plotted) == len(space) else space.subset(self._plotted)

    @cached_property
    def _ids(self) -> list[str]:
        return [self.clustering.ids[item] for item in self._plotted.tolist()]

    @cached_property
    def _principal_plane(self) -> Plane:
        return principal_plane(self._space, self._ids)

    @cached_property
    def _map_plane(self) -> Plane:
        if self._space.points is None:
            return self._principal_plane
        anchors = thinned([cut.labels[self._plotted] for cut in self.clustering.cuts.values()], _MOST_ANCHORS)
        return Plane(self._ids, tsne_map(euclidean_rows(self._space), anchors), ("t-SNE 1", "t-SNE 2"), has_units=False)


def listed_charts(job: Finished[Any, Any], charts_of: Callable[[Any], Charts]) -> list[Chart]:
    """Those that any clustering of items with distances has among its files, at the answer's k."""

    listed = [Chart("pca", PCA, lambda: job.once(charts_of).pca())]
    if has_map(job.noun, job.result.n_items):
        listed.append(Chart("map", MAP, lambda: job.once(charts_of).map()))
    if job.result.preprocessing.features:
        listed.append(answer_heatmap(job, charts_of))
    return listed


def answer_heatmap(job: Finished[Any, Any], charts_of: Callable[[Any], Charts]) -> Chart:
    """The heatmap of the features, at the answer's k."""

    def draw() -> Drawing:
        charts = job.once(charts_of)
        return charts.expression_heatmap(charts.clustering.answer)

    return Chart("expression_heatmap", expression_caption(job.noun), draw)


def _leaves(tree: Floats) -> Ints:
    """In the tree's order, and of many an even sample."""
    return leaf_spans(tree).order[evenly(len(tree) + 1, MOST_CELLS)]
