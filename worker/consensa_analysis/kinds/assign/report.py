"""An assign job's tables, figure and report."""

from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from consensa.kinds.assign import Assign, AssignResult, Conversion
from consensa_analysis.kinds.assign import new_chemistry
from consensa_analysis.report.figures.clusters import cluster_legend
from consensa_analysis.report.figures.point_names import name_points
from consensa_analysis.report.figures.style import MUTED, colours, dot_size, evenly, short
from consensa_analysis.report.page import Figures, Grid, Page, Section
from consensa_analysis.report.sheets import Columns, columns_of, rows_at
from consensa_analysis.report.views import Finished, Plot, Sheet, View

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Job = Finished[Assign, AssignResult]

_LABELS = ("model_name", "model_version", "external_id")
"""The result's fields that each row repeats, so that it can be traced once it has left its table."""


def views(job: Job) -> list[View]:
    result = job.result
    caption = "Each item, coloured by its cluster. Outliers lie right of the line; items low down lie between clusters."
    listed: list[View] = [
        Sheet("assignments", "Each item's cluster, confidence and outlier flag.", lambda: _assignments(result)),
        Sheet("clusters", "The training items and the new items in each cluster.", lambda: _clusters(result)),
        Plot("placement", caption, partial(_placement, result), (10, 3.6)),
    ]
    if result.cutoff is not None:
        about = "The molecules beyond the model's cutoff, in their own groups."
        listed.append(Sheet("new_chemistry", about, partial(new_chemistry.columns, job)))
    return listed


def page(job: Job) -> Page:
    result = job.result
    order = np.lexsort((np.array(result.confidence), ~np.array(result.outlier))).tolist()
    clusters = _clusters(result)
    fullest = np.argsort(-np.array(clusters["new_items"]), kind="stable").tolist()
    shown = {name: cells for name, cells in _assignments(result).items() if name not in _LABELS}
    sections = [
        *([new_chemistry.section(job)] if result.new_chemistry else []),
        Section(
            "The items",
            "Outliers come first, then the least confident. An outlier with a cluster may still belong in none.",
            Figures("placement"),
            Grid(rows_at(shown, order), mark=("outlier", True), most=40),
        ),
        Section("The clusters", Grid(rows_at(clusters, fullest), most=40)),
    ]
    if result.conversions:
        sections.append(Section("Converted units", Grid(_conversions(result))))
    if result.missing_features:
        sections.append(Section("Missing features", Grid({"feature": result.missing_features})))
    n_novel = sum(len(group.ids) for group in result.new_chemistry)
    answer = f"{result.n_items - result.clusters.count(-1):,} placed, {sum(result.outlier) - n_novel:,} flagged"
    if n_novel:
        answer += f", {n_novel:,} new"
    return Page("Assignment of new items", answer, sections, _methods(result))


def _methods(result: AssignResult) -> str:
    rule = f"the nearest cluster centre, which gives {result.training_agreement:.1%} of the core training items"
    if result.rule == "neighbour":
        rule = (
            "the cluster of the nearest training item (Cover and Hart 1967), as no centres give back "
            f"the clustering. Left out in turn, {result.training_agreement:.1%} of the core "
            "training items get"
        )
    novelty = ""
    if result.cutoff is not None:
        novelty = f" A molecule farther than {result.cutoff:g} from every training molecule got no cluster."
    return (
        f"The new items were preprocessed with the values fitted by job {result.model}, and compared in its metric. "
        f"Each went to {rule} their own cluster. Confidence is the margin over the next cluster, scaled so that a "
        "typical training item has 0.9. An outlier is farther from its nearest training item than about 99% of the "
        f"training items are from theirs (under PCA, before the projection).{novelty}"
    )


def _assignments(result: AssignResult) -> Columns:
    names = ("confidence", "outlier", "runner_up", "nearest", "distance", "outlier_limit", "imputed")
    columns = {"id": result.ids, "cluster": result.clusters, **{name: getattr(result, name) for name in names}}
    return columns | {name: [getattr(result, name)] * result.n_items for name in _LABELS}


def _conversions(result: AssignResult) -> Columns:
    factors = [f"× {conversion.factor:g}" for conversion in result.conversions]
    return columns_of(result.conversions, *Conversion.model_fields) | {"factor": factors}


def _clusters(result: AssignResult) -> Columns:
    placed = Counter(result.clusters)
    flagged = Counter(cluster for cluster, flag in zip(result.clusters, result.outlier, strict=True) if flag)
    return {
        "cluster": list(result.training_sizes),
        "training_items": list(result.training_sizes.values()),
        "new_items": [placed[cluster] for cluster in result.training_sizes],
        "outliers": [flagged[cluster] for cluster in result.training_sizes],
    }


def _placement(result: AssignResult, figure: "Figure") -> None:
    shown, axes = evenly(result.n_items, 20_000), figure.add_subplot()
    ratios = np.minimum(np.array(result.distance, float) / np.array(result.outlier_limit, float), 3)
    x, y, labels = ratios[shown], np.array(result.confidence)[shown], np.array(result.clusters)[shown]
    axes.scatter(x, y, dot_size(len(shown)), colours(labels), rasterized=len(shown) > 1000)
    cluster_legend(axes, labels)
    axes.axvline(1, color=MUTED, linestyle=":")
    axes.set(xlabel="Distance to the nearest training item, over the limit (up to 3)", ylabel="Confidence")
    axes.set(xlim=(-0.05, 0.1 + np.fmax.reduce(x, initial=1.1)), ylim=(-0.04, 1.08))
    figure.subplots_adjust(left=0.07)
    if result.n_items <= 25 and len(measured := np.flatnonzero(~np.isnan(x))):
        name_points(axes, np.column_stack([x, y])[measured], [short(result.ids[item]) for item in measured], 7)
