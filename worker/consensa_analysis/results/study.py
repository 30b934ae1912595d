"""What views, batches, mixed columns and NMF add to the outcome of a `consensus` or a `cluster` job."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from consensa.schemas.study import StudyResult
from consensa.schemas.views import ViewResult
from consensa_analysis.data.model import MODEL, Model
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.preparation.items import Items
from consensa_analysis.preparation.views import PreparedView
from consensa_analysis.results.artefacts import DOUBT, artefact_warnings
from consensa_analysis.results.numbers import number
from consensa_engine.arrays import Floats, Ints
from consensa_engine.cluster.method import Method
from consensa_engine.numeric.between import squares_between
from consensa_engine.space import Space
from consensa_engine.statistics.association import compare_classes
from consensa_engine.validity.agreement import ari

R = TypeVar("R", bound=StudyResult)

_STARTS = 5
"""Of the k-means that clusters a view alone."""
_LEVEL, _LARGELY = 0.01, 0.5
"""The p-value and Cramér's V at which the clusters follow which items lack a view."""


def with_preparation(outcome: Outcome[R], items: Items, context: Context, seed: int) -> Outcome[R]:
    """Freeze the views and the codings in the outcome's model, and say what the views and the batches did."""
    result, model = outcome.result, outcome.artifacts[MODEL]
    assert isinstance(model, Model)
    model = replace(model, codings=items.codings)
    context.used_columns.update(coding.name for coding in items.codings)
    if batch := items.record.batch:
        result.summary.append(
            f"The batches ({batch.column!r}) held {batch.variance_before:.0%} of the variance, and now hold "
            f"{batch.variance_after:.1%}."
        )
    if fused := items.fused:
        views = {view.name: view.frozen for view in fused.views}
        model = replace(model, dataset=fused.views[0].dataset.id, views=views)
        labels = np.maximum(model.reference_labels - 1, -1)
        result.views = measure_views(items, labels, seed)
        result.summary += _sentence(result.views)
        result.warnings += [warning for view in fused.views for warning in _artefacts(items, view, labels)]
    return Outcome(result, outcome.artifacts | {MODEL: model})


def measure_views(items: Items, labels: Ints, seed: int) -> list[ViewResult]:
    """What each view gives to these clusters. `labels` are from 0, and -1 for an item that takes no part."""
    fused = items.fused
    assert fused
    ends = np.cumsum([len(view.block.components.axes) for view in fused.views])
    parts = np.split(items.space.coordinates(), ends[:-1], axis=1)
    between = np.array([squares_between(part, _renumbered(labels)) if labels.max() > 0 else 0 for part in parts])
    return [
        ViewResult(
            name=view.name,
            dataset=view.dataset.id,
            n_items=len(view.block.items),
            weight=weight,
            contribution=squares / between.sum() if between.any() else None,
            ari_alone=_agreement_alone(part[view.block.items], labels[view.block.items], seed),
            lacking=fused.joined.lacking(view.name),
            only_here=fused.joined.only_in(view.name),
            preprocessing=view.prepared.record,
        )
        for view, part, weight, squares in zip(fused.views, parts, fused.weights, between, strict=True)
    ]


def view_alone(items: Items, view: PreparedView) -> Items:
    """The joint items, with one view's table and preparation in place of the joint ones."""
    return replace(items, **vars(view.prepared), table=view.table)


def _renumbered(labels: Ints) -> Ints:
    """From 0 with none unused; -1 stays."""
    return np.where(labels < 0, -1, np.searchsorted(np.unique(labels[labels >= 0]), labels))


def _agreement_alone(points: Floats, labels: Ints, seed: int) -> float | None:
    points, labels = points[labels >= 0], labels[labels >= 0]
    if (k := len(np.unique(labels))) < 2:
        return None
    alone = Method("kmeans", restarts=_STARTS).partition(Space(points, "euclidean"), [k], seed)[0]
    return number(ari(labels, alone))


def _sentence(views: list[ViewResult]) -> list[str]:
    if views[0].contribution is None:
        return []
    shares = ", ".join(f"{view.name} {view.contribution:.0%}" for view in views)
    alone = ", ".join(f"{view.name} {view.ari_alone:.2f}" for view in views if view.ari_alone is not None)
    return [
        f"The views' shares in parting the clusters are {shares}. Alone, each agrees with them at an ARI of: {alone}."
    ]


def _artefacts(items: Items, view: PreparedView, labels: Ints) -> list[str]:
    """Warnings for clusters that follow a view's depth or its gaps, or whether the view was measured at all."""
    alone = view_alone(items, view)
    warnings = [f"{view.name}: {warning}" for warning in artefact_warnings(alone, labels[view.block.items])]
    lacking = view.block.lacking(len(labels))
    test = compare_classes(labels, lacking.astype(np.int64), np.random.default_rng(0)) if lacking.any() else None
    if test and test.p_value < _LEVEL and test.effect_size >= _LARGELY:
        warnings.append(
            f"The clusters follow which items lack the view {view.name!r} (Cramér's V {test.effect_size:.2f}). {DOUBT}"
        )
    return warnings
