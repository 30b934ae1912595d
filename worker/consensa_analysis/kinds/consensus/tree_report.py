"""The files and the report of a recursive consensus: the tree, and then those of its first split."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar, cast

import numpy as np

from consensa.kinds.consensus import Consensus, ConsensusResult
from consensa.schemas.tree import Node, Tree
from consensa_analysis.data.model import MODEL
from consensa_analysis.data.tree import ROOT, SPLITS, Splits
from consensa_analysis.kinds.consensus.clusters import Job, charts_of
from consensa_analysis.kinds.consensus.page import methods as methods_of_one
from consensa_analysis.kinds.consensus.page import page as page_of_one
from consensa_analysis.kinds.consensus.tables import assignments
from consensa_analysis.kinds.consensus.tree import FEWEST_TO_SPLIT
from consensa_analysis.kinds.consensus.views import verdict_heatmap
from consensa_analysis.kinds.consensus.views import views as views_of_one
from consensa_analysis.report.clusters.charts import Charts, listed_charts
from consensa_analysis.report.clusters.clustering import Cut
from consensa_analysis.report.clusters.known import agreement_views
from consensa_analysis.report.clusters.sections import clusters_page, expression_chart, figures_at_each_k
from consensa_analysis.report.figures.style import INK, MUTED, cluster_colour
from consensa_analysis.report.nouns import Noun
from consensa_analysis.report.page import Figures, Grid, Page, Section
from consensa_analysis.report.phrases import p_phrase
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Finished, Plot, Sheet, View
from consensa_analysis.results.verdict import headline

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")

_METHOD = (
    "Each cluster of {fewest} items or more was then prepared afresh, with its own choice of features, and clustered "
    "and judged in the same way, until no evidence of clusters was left. A group was tested at the level times its "
    "share of the items, so that the levels of all the groups without clusters add up to {level:g} at most. The "
    "clusters reported are the leaves."
)


class _FirstSplit(Finished[Consensus, ConsensusResult]):
    """The job as it would have ended without `recursive`."""

    def artifact(self, name: str, cls: type[T]) -> T:
        if name == MODEL:
            return cast(T, super().artifact(SPLITS, Splits).by_path[ROOT].model)
        return super().artifact(name, cls)


def _first_split(job: Job) -> Job:
    tree = job.result.tree
    assert tree
    result = job.result.model_copy(update={**dict(tree.first_split), "agreement": []})
    return _FirstSplit(job.id, job.spec, result, job.storage)


def views(job: Job) -> list[View]:
    result, tree = job.result, job.result.tree
    if tree is None:
        return views_of_one(job)
    caption = "The tree of sub-clusters. Solid lines part distinct groups, and dashed ones groups that overlap."
    of_the_tree: list[View] = [
        Sheet("assignments", "Each item's leaf, and its first split at every k.", lambda: _assignments(result, tree)),
        Sheet(
            "tree", "Each group, and the verdict on splitting it.", lambda: columns_of(tree.nodes, *Node.model_fields)
        ),
        Plot("tree", caption, partial(_draw, tree, job.noun), _size(tree)),
        *agreement_views(result.agreement),
        *listed_charts(job, _charts_of_tree),
    ]
    replaced = {view.name for view in of_the_tree}
    return of_the_tree + [view for view in views_of_one(job.once(_first_split)) if view.name not in replaced]


def page(job: Job) -> Page:
    """The reader can switch between the leaves and the first split."""
    result, tree = job.result, job.result.tree
    if tree is None:
        return page_of_one(job)
    first, charts = job.once(_first_split), job.once(_charts_of_tree)
    names = "path", "size", "cluster", "jaccard", "k", "evidence", "p_value", "level"
    about = (
        "A group is split if its p-value is within its level, and its parts are large and stable enough. Each leaf is "
        "a cluster. For one group's own report, run a consensus `within` this job, with the group's leaves as "
        "`within_clusters`."
    )
    sections = [Section("The first split", tree.first_split.reason, Figures("verdict", verdict_heatmap(first.result)))]
    if charts.clustering.measured is not None:
        sections.append(Section("The features of the first split", figures_at_each_k(charts, expression_chart)))
    methods = f"{methods_of_one(first)} {_METHOD.format(fewest=FEWEST_TO_SPLIT, level=result.level)}"
    title, how_sure = "Recursive consensus clustering", partial(_how_sure, tree)
    whole = clusters_page(charts, title, headline(result), how_sure, sections, methods)
    tree_section = Section("The tree", Figures("tree"), about, Grid(columns_of(tree.nodes, *names)))
    return replace(whole, sections=[tree_section, *whole.sections])


def _charts_of_tree(job: Job) -> Charts:
    """The leaves and the first split, on the items as they were prepared for that."""
    result, first = job.result, job.once(_first_split).once(charts_of).clustering
    cuts = {first.k: first.answer}
    if result.k != first.k:
        certainty = np.array(result.item_consensus, np.float64)
        cuts[result.k] = Cut(result.k, np.array(result.clusters), certainty, {"stability": result.jaccard})
    return Charts(replace(first, k=result.k, cuts=cuts, outlier_ids=result.outliers))


def _how_sure(tree: Tree, cut: Cut) -> str:
    if cut.k == tree.first_split.k:
        return tree.first_split.reason
    splits = [node for node in tree.nodes if node.k > 1]
    n_distinct = sum(node.evidence == "distinct" for node in splits)
    weakest = min(tree.leaves, key=lambda leaf: leaf.jaccard or 0)
    return (
        f"Of the {len(splits)} splits, {n_distinct} {'is' if n_distinct == 1 else 'are'} across a gap. "
        + "The parts of any other run into each other, and may be slices of a continuum. " * (n_distinct < len(splits))
        + f"Cluster {weakest.cluster} is the least stable, with a Jaccard stability of {weakest.jaccard or 0:.2f}, "
        "where 1 is perfect."
    )


def _assignments(result: ConsensusResult, tree: Tree) -> Columns:
    paths = {leaf.cluster: leaf.path for leaf in tree.leaves}
    return assignments(result) | {"path": [paths[cluster] for cluster in result.clusters]}


def _depths(tree: Tree) -> dict[str, int]:
    return {node.path: 0 if node.path == ROOT else node.path.count(".") + 1 for node in tree.nodes}


def _size(tree: Tree) -> tuple[float, float]:
    """In inches. A tree of one or two levels fits a phone."""
    width = 4.7 if max(_depths(tree).values()) <= 2 else 8.5
    return width, min(1.2 + 0.3 * len(tree.leaves), 30)


def _draw(tree: Tree, noun: Noun, figure: "Figure") -> None:
    """The root is on the left, and each leaf has a row."""
    axes = figure.add_axes((0.01, 0.02, 0.98, 0.96), frame_on=False, xticks=[], yticks=[])
    depths = _depths(tree)
    deepest = max(*depths.values(), 1)
    rows = {leaf.path: float(row) for row, leaf in enumerate(tree.leaves)}
    for node in reversed(tree.nodes):
        parts = [part for part in tree.nodes if part.parent == node.path]
        if not parts:
            axes.scatter(deepest, rows[node.path], 90, cluster_colour(node.cluster or 0), zorder=3)
            label = f"Cluster {node.cluster}: {noun.counted(node.size)} ({node.path})"
            axes.annotate(label, (deepest, rows[node.path]), (10, 0), textcoords="offset points", va="center")
            continue
        x, ends = depths[node.path], (rows[parts[0].path], rows[parts[-1].path])
        row = rows[node.path] = sum(ends) / 2
        style = "-" if node.evidence == "distinct" else "--"
        axes.plot([x, x], ends, style, color=INK, linewidth=1.2)
        for part in parts:
            end = deepest if part.cluster else depths[part.path]
            axes.plot([x, end], [rows[part.path]] * 2, style, color=INK, linewidth=1.2)
        test = "untested" if node.p_value is None else p_phrase(node.p_value)
        label = f"{node.path}: {noun.counted(node.size)}\n{test}"
        axes.annotate(label, (x, row), (-5, 0), textcoords="offset points", ha="right", va="center", linespacing=1.6)
    axes.hlines(rows[ROOT], -0.3 * deepest, 0 if tree.nodes[0].k > 1 else deepest, color=MUTED, linewidth=1.2)
    axes.set(xlim=(-0.32 * deepest, 1.5 * deepest), ylim=(len(tree.leaves) - 0.4, -0.6))
