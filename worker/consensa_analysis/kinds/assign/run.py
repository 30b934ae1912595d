"""Running an assign job."""

from dataclasses import replace
from typing import Any

import numpy as np

from consensa.kinds.assign import Assign, AssignResult
from consensa.wording import counted, listing
from consensa_analysis.data.model import Model
from consensa_analysis.data.tree import ROOT
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.kinds.assign import new_chemistry
from consensa_analysis.kinds.assign.descent import in_leaves
from consensa_analysis.kinds.assign.frozen import Frozen, load_frozen
from consensa_analysis.kinds.assign.matching import Matched, projected
from consensa_analysis.kinds.assign.outliers import judged
from consensa_analysis.kinds.assign.sources import match_items
from consensa_analysis.preparation.clustered import files_phrase
from consensa_analysis.results.numbers import numbers
from consensa_engine.arrays import Array, Flags
from consensa_engine.assign.novelty import beyond_cutoff
from consensa_engine.assign.placement import Placed, Rule, fit_rule
from consensa_engine.distances.matrix import measurable

_MANY_OUTLIERS = 5


def run(spec: Assign, context: Context) -> Outcome[AssignResult]:
    frozen = load_frozen(context, spec.model, spec.k)
    result = _down_the_tree(spec, context, frozen) if frozen.splits else _place(spec, context, frozen)
    result.summary = _summary(spec, context, frozen, result)
    return Outcome(result)


def _down_the_tree(spec: Assign, context: Context, frozen: Frozen) -> AssignResult:
    """Every split places every item, so that each has a runner-up. The first split's warnings stand for all."""
    by_split = {}
    for path in frozen.splits:
        by_split[path] = _place(spec, context if path == ROOT else Context(context.storage), frozen.at(path))
    return in_leaves(frozen, by_split)


def _place(spec: Assign, context: Context, frozen: Frozen) -> AssignResult:
    model = frozen.model
    with context.stage("Matching", 0.1):
        new = match_items(spec, context, frozen)
    training, points = (projected(each, model) for each in (new.training, new.points))
    with context.stage("Calibrating", 0.3):
        rule = fit_rule(training, model.metric, model.reference_labels, model.core, model.by_landmarks)
    usable = new.usable & measurable(points, model.metric)
    novel, groups = np.zeros(len(new.ids), np.bool_), []
    with context.stage("Placing", 1):
        placed = _unaided_by_filled_views(model, new, usable, rule, rule.place(points[usable]))
        near = judged(model, new, usable, rule, placed)
        if frozen.cutoff is not None and usable.any():
            novel[usable] = beyond_cutoff(points[usable], training, model.metric, frozen.cutoff)
            groups = new_chemistry.grouped(points[novel], _named(new, novel), model.metric, frozen.cutoff)

    def for_all(values: Array, blank: Any) -> Array:
        every = np.full(len(usable), blank, values.dtype)
        every[usable] = values
        return every

    labels, outlier = for_all(placed.labels, -1), for_all(near.distance > near.limit, True) | novel
    runner_up = np.where(novel, labels, for_all(placed.runner_up, -1))
    _warn(context, new, usable, outlier[usable & ~novel], model.metric)
    sizes = np.bincount(model.labels[model.labels > 0])
    return AssignResult(
        summary=[],
        model=frozen.job.id,
        model_name=frozen.version.name if frozen.version else None,
        model_version=frozen.version.version if frozen.version else None,
        external_id=context.external_id,
        n_items=len(new.ids),
        ids=new.ids,
        clusters=np.where(novel, -1, labels).tolist(),
        confidence=np.where(novel, 0, for_all(placed.confidence, 0)).round(6).tolist(),
        outlier=outlier.tolist(),
        runner_up=[None if label < 0 else label for label in runner_up.tolist()],
        nearest=[None if item < 0 else new.training_ids[item] for item in for_all(near.nearest, -1).tolist()],
        distance=numbers(for_all(near.distance, np.nan)),
        outlier_limit=numbers(np.fmin(for_all(near.limit, np.nan), _widest_limit(frozen, usable))),
        imputed=new.imputed.tolist(),
        rule="neighbour" if rule.centres is None else "centre",
        training_agreement=rule.agreement,
        training_sizes={cluster: int(sizes[cluster]) for cluster in rule.clusters.tolist()},
        missing_features=new.features.missing if new.features else [],
        extra_features=new.features.extra if new.features else [],
        renamed_features=new.features.renamed if new.features else {},
        conversions=new.features.conversions if new.features else [],
        cutoff=frozen.cutoff,
        new_chemistry=groups,
    )


def _widest_limit(frozen: Frozen, usable: Flags) -> Array:
    """Butina's cutoff, where the reported distances are in its metric; elsewhere NaN, which limits nothing."""
    applies = frozen.cutoff is not None and frozen.model.transform.components is None
    return np.where(usable & applies, frozen.cutoff or 0, np.nan)


def _unaided_by_filled_views(model: Model, new: Matched, usable: Flags, rule: Rule, placed: Placed) -> Placed:
    """A view that was filled from neighbours agrees with them, so it must not add to an item's confidence."""
    if new.unfilled is None:
        return placed
    alone = rule.place(projected(new.unfilled[usable], model))
    confidence = np.where(alone.labels == placed.labels, np.minimum(alone.confidence, placed.confidence), 0)
    return replace(placed, confidence=confidence)


def _named(new: Matched, flags: Flags) -> list[str]:
    return [new.ids[item] for item in np.flatnonzero(flags)]


def _warn(context: Context, new: Matched, usable: Flags, outlier: Flags, metric: str) -> None:
    """`outlier` has an entry for each item that got a cluster."""
    for flags, why in (
        (~new.usable, "Over half of the model's values are missing in"),
        (new.usable & ~usable, f"The values are constant, which leaves the {metric} distance undefined, in"),
    ):
        if ids := _named(new, flags):
            context.warn(f"{why} {counted(len(ids), 'item')}, whose cluster is -1: {listing(ids)}.")
    if outlier.sum() > max(len(outlier) / 2, _MANY_OUTLIERS):
        context.warn(
            f"Most of the items ({outlier.sum():,}) are outliers. Unless they are of a new kind, check that they were "
            "measured and normalised as the training items were. A cohort from another platform needs `standardize`."
        )


def _summary(spec: Assign, context: Context, frozen: Frozen, result: AssignResult) -> list[str]:
    new, old = files_phrase(context, dict(spec)), files_phrase(context, frozen.job.spec)
    k = len(result.training_sizes)
    clusters = f"{k:,} clusters" if k > 1 else "one cluster"
    source = f"of {frozen.version.reference}" if frozen.version else f"that the {frozen.job.kind} job found in {old}"
    novel = {id for group in result.new_chemistry for id in group.ids}
    n_placed = result.n_items - len(novel)
    count = f"{n_placed:,} of {counted(result.n_items, 'item')}" if novel else counted(result.n_items, "item")
    lines = [f"Placed {count} from {new} in the {clusters} {source}."]
    if spec.standardize:
        lines.append("The cohort was standardised: each feature was given the training items' mean and spread.")
    if novel:
        lines.append(
            f"{counted(len(novel), 'molecule is', 'molecules are')} new chemistry, beyond {result.cutoff:g} from every "
            f"training molecule: cluster -1, in {counted(len(result.new_chemistry), 'group')} (new_chemistry.csv)."
        )
    if n_placed:
        lines += _of_the_placed(result, novel)
    if converted := [f"{each.feature}: {each.unit} to {each.model_unit}" for each in result.conversions]:
        lines.append(f"Converted {counted(len(converted), 'feature')} to the model's units: {listing(converted)}.")
    if renamed := [f"{spelling} as {name}" for name, spelling in result.renamed_features.items()]:
        lines.append(f"Matched {counted(len(renamed), 'name')} that the model spells otherwise: {listing(renamed)}.")
    return lines


def _of_the_placed(result: AssignResult, novel: set[str]) -> list[str]:
    rows = [row for row, id in enumerate(result.ids) if id not in novel]
    outliers = [result.ids[row] for row in rows if result.outlier[row]]
    if len(result.training_sizes) == 1:
        answer = "With no other cluster to go to, the confidence says nothing; the outlier flag does."
    elif result.n_items == 1:
        cluster, confidence = result.clusters[0], result.confidence[0]
        answer = f"{listing(result.ids)} goes to cluster {cluster}, with confidence {confidence:.2f}."
    else:
        answer = f"The median confidence is {np.median([result.confidence[row] for row in rows]):.2f}."
    if outliers:
        return [answer, f"Outliers, unlike any training item: {listing(outliers)}."]
    return [answer, "No other item is an outlier." if novel else "No item is an outlier."]
