"""Running an assign job."""

from typing import Any

import numpy as np

from consensa.kinds.assign import Assign, AssignResult
from consensa.wording import counted, listing
from consensa_analysis.data.model import Model
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.kinds.assign.frozen import Frozen, load_frozen
from consensa_analysis.kinds.assign.matching import Matched, match, projected
from consensa_analysis.results.numbers import numbers
from consensa_engine.arrays import Array, Flags
from consensa_engine.assign.placement import Placed, Rule, fit_rule, measurable

_MANY_OUTLIERS = 5


def run(spec: Assign, context: Context) -> Outcome[AssignResult]:
    frozen = load_frozen(context, spec.model, spec.k)
    model = frozen.model
    with context.stage("Matching", 0.1):
        new = match(spec, context, frozen)
    components = model.transform.components
    with context.stage("Calibrating", 0.3):
        rule = fit_rule(projected(new.training, components), model.metric, model.labels, model.core)
    points = projected(new.points, components)
    usable = new.usable & measurable(points, model.metric)
    with context.stage("Placing", 1):
        placed = rule.place(points[usable])
        near = _judged(model, new, usable, rule, placed)

    def spread(values: Array, blank: Any) -> Array:
        every = np.full(len(usable), blank, values.dtype)
        every[usable] = values
        return every

    for flags, why in (
        (~new.usable, "Over half of the model's values are missing in"),
        (new.usable & ~usable, f"The values are constant, which leaves the {model.metric} distance undefined, in"),
    ):
        if ids := [new.ids[item] for item in np.flatnonzero(flags)]:
            context.warn(f"{why} {counted(len(ids), 'item')}, whose cluster is -1: {listing(ids)}.")
    if (far := int((near.distance > near.limit).sum())) > max(len(near.distance) / 2, _MANY_OUTLIERS):
        context.warn(
            f"Most of the items ({far:,}) are outliers. Unless they are of a new kind, check that they were measured "
            "and normalised as the training items were."
        )
    sizes = np.bincount(model.labels[model.labels > 0])
    result = AssignResult(
        summary=[],
        model=frozen.job.id,
        model_name=frozen.version.name if frozen.version else None,
        model_version=frozen.version.version if frozen.version else None,
        external_id=context.external_id,
        n_items=len(new.ids),
        ids=new.ids,
        clusters=spread(placed.labels, -1).tolist(),
        confidence=spread(placed.confidence, 0).round(6).tolist(),
        outlier=spread(near.distance > near.limit, True).tolist(),
        runner_up=[None if label < 0 else label for label in spread(placed.runner_up, -1).tolist()],
        nearest=[None if item < 0 else new.training_ids[item] for item in spread(near.nearest, -1).tolist()],
        distance=numbers(spread(near.distance, np.nan)),
        outlier_limit=numbers(spread(near.limit, np.nan)),
        imputed=new.imputed.tolist(),
        rule="neighbour" if rule.centres is None else "centre",
        training_agreement=rule.agreement,
        training_sizes={cluster: int(sizes[cluster]) for cluster in rule.clusters.tolist()},
        missing_features=new.missing,
        extra_features=new.extra,
    )
    result.summary = _summary(spec, context, frozen, result)
    return Outcome(result)


def _judged(model: Model, new: Matched, usable: Flags, rule: Rule, placed: Placed) -> Placed:
    """How far the usable items are from the training items, by what was measured of them.

    Projection hides what is odd off the components, and draws new items of wide data towards the mean, so this
    comes before it. A filled value may lie between all clusters, so the nearest training item's takes its place.
    """
    points = new.points[usable]
    if model.transform.components is not None:
        rule = fit_rule(new.training, "euclidean", model.labels, model.core)
        placed = rule.place(points)
    if new.gaps is None:
        return placed
    filled, theirs = np.asarray(points), np.asarray(new.training[placed.nearest])
    borrowed = np.where(new.gaps[usable], theirs, filled)
    return rule.place(np.where(measurable(borrowed, rule.metric)[:, None], borrowed, filled))


def _summary(spec: Assign, context: Context, frozen: Frozen, result: AssignResult) -> list[str]:
    new, old = (context.dataset(dataset).filename for dataset in (spec.dataset, frozen.model.dataset))
    outliers = [id for id, flag in zip(result.ids, result.outlier, strict=True) if flag]
    k = len(result.training_sizes)
    clusters = f"{k:,} clusters" if k > 1 else "one cluster"
    found = f"the {clusters} that the {frozen.job.kind} job found in {old}"
    if k == 1:
        answer = "With no other cluster to go to, the confidence says nothing; the outlier flag does."
    elif result.n_items == 1:
        answer = (
            f"{listing(result.ids)} goes to cluster {result.clusters[0]}, with confidence {result.confidence[0]:.2f}."
        )
    else:
        answer = f"The median confidence is {np.median(result.confidence):.2f}."
    return [
        f"Placed {counted(result.n_items, 'item')} from {new} in {found}.",
        answer,
        f"Outliers, unlike any training item: {listing(outliers)}." if outliers else "No item is an outlier.",
    ]
