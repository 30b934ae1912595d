"""A characterize job's tables and figures."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from consensa.kinds.characterize import Association, Categorical, Characterize, CharacterizeResult, Numeric, Survival
from consensa_analysis.kinds.characterize import figures as draw
from consensa_analysis.kinds.characterize.markers import FIGURES, HEATMAP_ROWS, MARKED, Marked
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Finished, Plot, Sheet, View
from consensa_analysis.results.numbers import numbers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Job = Finished[Characterize, CharacterizeResult]

MOST_PLOTS = 12
"""Annotations with a figure in the report: survival, then the smallest p-values."""


def views(job: Job) -> list[View]:
    result, listed = job.result, list[View]()
    if result.caveat:
        size = 10, 2 + 0.1 * min(HEATMAP_ROWS, 10 * len(result.clusters))
        listed += [
            Sheet("markers", "Every feature in each cluster against the others, by p-value.", lambda: _markers(job)),
            Plot("heatmap", "Each cluster's strongest features, as z-scores.", partial(_heatmap, job), size),
        ]
    listed.append(Sheet("associations", "Each annotation's test.", lambda: association_columns(result)))
    if job.spec.annotations:
        listed.append(Sheet("mismatches", "The ids that the join could not pair.", lambda: mismatch_columns(result)))
    clusters, shown = [profile.cluster for profile in result.clusters], plotted(result)
    for position, entry in enumerate(result.associations):
        name, caption = plot_name(position), f"{entry.annotation}: {entry.test}, p = {entry.p_value:.2g}."
        if isinstance(entry, Categorical):
            plot = partial(draw.classes, clusters=clusters, names=entry.classes, counts=np.array(entry.counts))
        elif isinstance(entry, Numeric):
            plot = partial(draw.boxes, clusters=clusters, quartiles=entry.quartiles)
        else:
            plot = partial(draw.survival, curves=entry.curves)
            caption += f" Kaplan-Meier curves; the event is {entry.event_column} = {' or '.join(entry.event_values)}."
        listed.append(Plot(name, caption, partial(plot, title=entry.annotation), (5, 3.6), position not in shown))
    return listed


def plot_name(position: int) -> str:
    return f"annotation_{position + 1}"


def plotted(result: CharacterizeResult) -> list[int]:
    positions = range(len(result.associations))
    return sorted(positions, key=lambda position: not isinstance(result.associations[position], Survival))[:MOST_PLOTS]


def association_columns(result: CharacterizeResult) -> Columns:
    return columns_of(result.associations, "annotation", "type", *Association.model_fields)


def mismatch_columns(result: CharacterizeResult) -> Columns:
    lacking, spare = result.mismatches.without_annotations, result.mismatches.without_items
    return {"id": lacking + spare, "only_in": ["dataset"] * len(lacking) + ["annotations"] * len(spare)}


def _markers(job: Job) -> Columns:
    marked = job.artifact(MARKED, Marked)
    order = np.argsort(marked.tests.p_value, axis=1, kind="stable")
    return {
        "cluster": [profile.cluster for profile in job.result.clusters for _ in marked.features],
        "feature": [marked.features[feature] for feature in order.ravel().tolist()],
        **{name: numbers(np.take_along_axis(getattr(marked.tests, name), order, 1).ravel()) for name in FIGURES},
        "used_in_clustering": marked.used[order].ravel().tolist(),
    }


def _heatmap(job: Job, figure: "Figure") -> None:
    heat = job.artifact(MARKED, Marked).heat
    draw.marker_heatmap(figure, heat.scores, heat.features, heat.clusters)
