"""The table, the figure and the section on whether a model's clusters reproduce in another cohort."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from consensa.kinds.characterize import Characterize, CharacterizeResult
from consensa.schemas.meaning import Reproduction
from consensa_analysis.kinds.characterize.figures import height_for_rows
from consensa_analysis.report.figures.style import INK, cluster_colour
from consensa_analysis.report.page import Figures, Grid, Section
from consensa_analysis.report.phrases import p_phrase
from consensa_analysis.report.sheets import Columns, columns_of, without_empty_columns
from consensa_analysis.report.views import Finished, Plot, Sheet, View

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Job = Finished[Characterize, CharacterizeResult]


def views(job: Job) -> list[View]:
    if not (groups := job.result.reproduction):
        return []
    caption = "Each cluster's in-group proportion in this cohort. The mark is what shuffled centroids give."
    return [
        Sheet("reproduction", "How each of the model's clusters reproduces here.", lambda: _reproduction(groups)),
        Plot("reproduction", caption, partial(_draw_reproduction, groups), (7, height_for_rows(len(groups)))),
    ]


def sections(job: Job) -> list[Section]:
    if not job.result.reproduction:
        return []
    about = (
        "The in-group proportion is the share of a cluster's items whose nearest neighbour in this cohort is in the "
        "same cluster. A cluster reproduces if that is higher than for groups of its size made by shuffled centroids. "
        "That shows that its pattern is here, and not that a gap parts it: a slice of a gradient reproduces too."
    )
    table = without_empty_columns(_reproduction(job.result.reproduction))
    return [Section("Do the clusters reproduce?", about, Figures("reproduction"), Grid(table))]


def methods(job: Job) -> list[str]:
    if not job.result.reproduction:
        return []
    return [
        "Each cluster's in-group proportion (Kapp and Tibshirani 2007) was computed on the model's features, "
        "z-scored within the cohort, and compared with those of groups of the same size from "
        f"{job.spec.permutations:,} permutations, among the features, of its centroid's difference from the nearest."
    ]


def _reproduction(groups: list[Reproduction]) -> Columns:
    return columns_of(groups, *Reproduction.model_fields)


def _draw_reproduction(groups: list[Reproduction], figure: "Figure") -> None:
    axes, rows = figure.add_subplot(xlabel="In-group proportion", xlim=(0, 1.2)), np.arange(len(groups))
    proportions = [group.in_group_proportion or 0 for group in groups]
    axes.barh(rows, proportions, 0.7, color=[cluster_colour(group.cluster or 0) for group in groups])
    axes.scatter(np.array([group.by_chance for group in groups], float), rows, 120, INK, marker="|", zorder=3)
    for row, group in enumerate(groups):
        axes.text(1.02, row, "not tested" if group.p_value is None else p_phrase(group.p_value), va="center")
    names = [f"Cluster {group.cluster}" if group.cluster else f"Group {group.path}" for group in groups]
    axes.set_yticks(rows, [f"{name} (n = {group.size:,})" for name, group in zip(names, groups, strict=True)])
    axes.set(xticks=np.linspace(0, 1, 6), ylim=(len(groups) - 0.4, -0.6))
