"""A characterize job's tables and figures."""

from dataclasses import replace
from functools import partial

import numpy as np

from consensa.kinds.characterize import Association, Categorical, Characterize, CharacterizeResult, Numeric, Survival
from consensa_analysis.annotations.columns import Numbers, as_classes, as_numbers
from consensa_analysis.kinds.characterize import downloads, gene_set_report, hazard_report, reproduction_report
from consensa_analysis.kinds.characterize import figures as draw
from consensa_analysis.kinds.characterize.markers import FIGURES, MARKED, Heat, Marked
from consensa_analysis.kinds.characterize.survival_figure import MOST_BANDS, kaplan_meier_figure
from consensa_analysis.report.clusters.known import MOST_TRACKS
from consensa_analysis.report.figures.colouring import Colouring, by_class, by_value, colour_offsets
from consensa_analysis.report.figures.drawing import Drawing
from consensa_analysis.report.nouns import Verbatim
from consensa_analysis.report.phrases import p_phrase
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Chart, Finished, Plot, Sheet, View, distinct_stems
from consensa_analysis.results.numbers import numbers

Job = Finished[Characterize, CharacterizeResult]

MOST_PLOTS = 12
"""Annotations with a figure in the report: survival, then the smallest p-values."""
_FIGURE_STEMS = {"categorical": "classes", "numeric": "boxplot", "survival": "survival"}


def views(job: Job) -> list[View]:
    result, listed = job.result, list[View]()
    if result.caveat:
        caption = (
            f"The markers that pass at an FDR of {job.spec.fdr:g}, as z-scores: up to {job.spec.top_markers:,} of each "
            "cluster's higher ones or, if it has none, of its lower ones. Past 100 markers, only some are named."
        )
        listed += [
            Sheet("markers", "Every feature in each cluster against the others, by p-value.", lambda: _markers(job)),
            Chart("marker_heatmap", caption, partial(_heatmap, job), formerly="heatmap"),
        ]
    listed.append(Sheet("associations", "Each annotation's test.", lambda: association_columns(result)))
    if job.spec.annotations:
        listed.append(Sheet("mismatches", "The ids that the join could not pair.", lambda: mismatch_columns(result)))
    shown = plotted(result)
    for position, name in enumerate(plot_names(result)):
        figure = _association_figure(result, result.associations[position], name)
        listed.append(replace(figure, on_request=position not in shown, formerly=f"annotation_{position + 1}"))
    for part in (reproduction_report, hazard_report, gene_set_report, downloads):
        listed += part.views(job)
    return listed


def _association_figure(result: CharacterizeResult, entry: Categorical | Numeric | Survival, name: str) -> Plot | Chart:
    clusters = [profile.cluster for profile in result.clusters]
    caption = f"{entry.annotation}: {entry.test}, {p_phrase(entry.p_value)}."
    if isinstance(entry, Survival):
        bands = " with 95% bands" if len(entry.curves) <= MOST_BANDS else ""
        caption += (
            f" Kaplan-Meier curves{bands}, and a tick at each censoring. The event is {entry.event_column} = "
            f"{' or '.join(entry.event_values)}."
        )
        return Chart(
            name, Verbatim(caption), partial(kaplan_meier_figure, entry.curves, entry.annotation, entry.p_value)
        )
    if isinstance(entry, Categorical):
        plot = partial(
            draw.classes,
            clusters=clusters,
            names=entry.classes,
            counts=np.array(entry.counts),
            offset=_colour_offsets(result)[entry.annotation],
        )
    else:
        plot = partial(draw.boxes, clusters=clusters, quartiles=entry.quartiles)
        caption += " Boxes hold the middle half, and whiskers reach the least and the greatest value."
    return Plot(name, Verbatim(caption), partial(plot, title=entry.annotation), (5, 3.6))


def _colour_offsets(result: CharacterizeResult) -> dict[str, int]:
    counts = {entry.annotation: len(entry.classes) for entry in result.associations if isinstance(entry, Categorical)}
    return dict(zip(counts, colour_offsets(list(counts.values())), strict=True))


def plot_names(result: CharacterizeResult) -> list[str]:
    """Each annotation's figure, such as `survival_os_months`."""
    stems = distinct_stems([entry.annotation for entry in result.associations])
    return [f"{_FIGURE_STEMS[entry.type]}_{stem}" for entry, stem in zip(result.associations, stems, strict=True)]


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
        **({"view": [marked.views[feature] for feature in order.ravel().tolist()]} if marked.views else {}),
        "feature": [marked.name(feature) for feature in order.ravel().tolist()],
        **({"gene": [marked.genes[feature] for feature in order.ravel().tolist()]} if marked.genes else {}),
        **{name: numbers(np.take_along_axis(getattr(marked.tests, name), order, 1).ravel()) for name in FIGURES},
        "used_in_clustering": marked.used[order].ravel().tolist(),
    }


def _heatmap(job: Job) -> Drawing:
    """Releases up to 0.2.0 stored features that did not pass too, and neither ids nor annotations."""
    marked = job.artifact(MARKED, Marked)
    heat = marked.heat
    passing = {marked.features[feature] for feature in np.flatnonzero((marked.tests.fdr <= job.spec.fdr).any(axis=0))}
    rows = [row for row, name in enumerate(heat.features) if name in passing]
    title = job.noun.some_of(len(heat.clusters), sum(profile.size for profile in job.result.clusters))
    genes = dict(zip(marked.features, marked.genes or [], strict=False))
    features = [genes.get(heat.features[row]) or heat.features[row] for row in rows]
    return draw.marker_heatmap(heat.scores[rows], features, heat.clusters, heat.ids, _tracks(job.result, heat), title)


def _tracks(result: CharacterizeResult, heat: Heat) -> list[Colouring]:
    """The annotations that differ most between the clusters, with each class in the colour of its own figure."""
    tracks = []
    for entry in result.associations:
        cells = heat.annotations.get(entry.annotation)
        if cells and isinstance(entry, Categorical):
            codes = as_classes([*entry.classes, *cells]).codes[len(entry.classes) :]
            offset = _colour_offsets(result)[entry.annotation]
            tracks.append(by_class(entry.annotation, entry.classes, codes, np.sum(entry.counts, axis=0), offset))
        elif cells and isinstance(entry, Numeric) and isinstance(column := as_numbers(cells), Numbers):
            tracks.append(by_value(entry.annotation, column.values))
    return tracks[:MOST_TRACKS]
