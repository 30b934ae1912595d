"""An assign job's tables, figure and report."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

from consensa.kinds.assign import Assign, AssignResult, Conversion
from consensa.wording import counted, listing
from consensa_analysis.kinds.assign import new_chemistry
from consensa_analysis.kinds.assign.known import training_classes
from consensa_analysis.report.clusters.known import MOST_DESCRIBED
from consensa_analysis.report.figures.colouring import by_cluster
from consensa_analysis.report.figures.drawing import Drawing
from consensa_analysis.report.figures.scatter import Plane, scatter
from consensa_analysis.report.figures.style import MUTED
from consensa_analysis.report.nouns import Verbatim
from consensa_analysis.report.page import Figures, Grid, Page, Section
from consensa_analysis.report.phrases import in_prose
from consensa_analysis.report.sampling import MOST_SHOWN, thinned
from consensa_analysis.report.sheets import Columns, columns_of, rows_at
from consensa_analysis.report.views import Chart, Finished, Sheet, View
from consensa_engine.arrays import Ints

Job = Finished[Assign, AssignResult]

_AMBIGUOUS_BELOW = 0.5
_LABELS = ("model_name", "model_version", "external_id")
"""The result's fields that each row repeats, so that it can be traced once it has left its table."""


def views(job: Job) -> list[View]:
    result = job.result
    caption = "Each item, coloured by its cluster. Outliers lie right of the line; items low down lie between clusters."
    listed: list[View] = [
        Sheet("assignments", "Each item's cluster, confidence and outlier flag.", lambda: _assignments(result)),
        Sheet("clusters", "The training items and the new items in each cluster.", lambda: _clusters(result)),
        Chart("placement", caption, partial(_placement, result)),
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
            Grid(rows_at(shown, order), mark=("outlier", True), most=40, name="assignments", filter_by="cluster"),
        ),
        Section("The clusters", Grid(rows_at(clusters, fullest), most=40)),
    ]
    if result.conversions:
        sections.append(Section("Converted units", Grid(_conversions(result))))
    if result.missing_features:
        sections.append(Section("Missing features", Grid({"feature": result.missing_features})))
    n_novel = sum(len(group.ids) for group in result.new_chemistry)
    n_placed = result.n_items - result.clusters.count(-1)
    answer = f"{counted(n_placed, 'item')} placed, {sum(result.outlier) - n_novel:,} flagged"
    if n_novel:
        answer += f", {n_novel:,} new"
    return Page("Assignment of new items", answer, sections, _methods(job.spec, result), _findings(job))


def _findings(job: Job) -> dict[str, str]:
    result = job.result
    clusters, confidence, outlier = np.array(result.clusters), np.array(result.confidence), np.array(result.outlier)
    if not (clusters > 0).any():
        return {}
    counts = Counter(clusters[clusters > 0].tolist()).most_common()
    where = [f"{count:,} in cluster {cluster}" for cluster, count in counts]
    doubtful = np.flatnonzero((clusters > 0) & ~outlier & (confidence < _AMBIGUOUS_BELOW))
    flagged = np.flatnonzero((clusters > 0) & outlier)

    def named(items: Ints, what: str) -> str:
        if not len(items):
            return f"No item lies {what}."
        names = listing([result.ids[item] for item in items])
        return f"{counted(len(items), 'item lies', 'items lie')} {what}: {names}."

    return {
        "Where they went": f"{in_prose(where[:8])}{', and the rest in smaller ones' * (len(where) > 8)}.",
        **_what_they_are(job, [cluster for cluster, _ in counts[:MOST_DESCRIBED]]),
        "How sure": f"The median confidence is {np.median(confidence[clusters > 0]):.2f}, where a typical training "
        "item has 0.9 and one halfway between two clusters has 0.",
        "Ambiguous": named(doubtful, f"between two clusters, with a confidence below {_AMBIGUOUS_BELOW}"),
        "Flagged": named(flagged, "farther from the training items than those lie apart"),
    }


def _what_they_are(job: Job, clusters: list[int]) -> dict[str, str]:
    annotation, phrases = training_classes(job.storage, job.spec) or ("", {})
    described = [f"cluster {cluster} is {phrases[cluster]}" for cluster in clusters if cluster in phrases]
    if not described:
        return {}
    return {"What they are": Verbatim(f"By {annotation!r} of the training {job.noun.several}, {'; '.join(described)}.")}


def _methods(spec: Assign, result: AssignResult) -> str:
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
    standardizing = (
        "The cohort was corrected for depth and logged as its own values called for, and each feature was given the "
        "mean and standard deviation of the training items. "
    )
    descent = (
        f" Each item went down the model's tree of {result.splits} splits in this way, and its confidence is the least "
        "on its path."
    )
    return (
        f"{standardizing * spec.standardize}The new items were preprocessed with the values fitted by job "
        f"{result.model}, and compared in its metric. "
        f"Each went to {rule} their own cluster. Confidence is the margin over the next cluster, scaled so that a "
        "typical training item has 0.9. An outlier is farther from its nearest training item than about 99% of the "
        f"training items are from theirs (under PCA, before the projection).{novelty}{descent * (result.splits > 1)}"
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


def _placement(result: AssignResult) -> Drawing:
    ratios = np.minimum(np.array(result.distance, float) / np.array(result.outlier_limit, float), 3)
    labels = np.array(result.clusters)
    shown = thinned([labels, np.array(result.outlier, np.int64)], MOST_SHOWN)
    shown = shown[np.isfinite(ratios[shown])]
    plane = Plane(
        [result.ids[item] for item in shown],
        np.column_stack([ratios[shown], np.array(result.confidence)[shown]]),
        ("Distance to the training data, over the limit (up to 3)", "Confidence"),
        spans=((-0.05, 0.1 + ratios[shown].max(initial=1.1)), (-0.04, 1.08)),
    )
    drawing = scatter(plane, replace(by_cluster(labels[shown]), clusters=None))
    drawing.line(plane.axes.x(1), [plane.axes.top, plane.axes.bottom], MUTED, 1, dotted=True)
    return drawing
