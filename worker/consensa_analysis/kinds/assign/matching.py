"""The training items and the new ones, in the same features and under the model's frozen preprocessing."""

from dataclasses import dataclass

import numpy as np

from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.kinds.assign import Assign
from consensa.preprocess import Preprocess
from consensa.value_warnings import is_about_values
from consensa.wording import counted, listing
from consensa_analysis.data.model import Model
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.context import Context
from consensa_analysis.kinds.assign.batches import in_their_batches
from consensa_analysis.kinds.assign.cohort import after_normalisation, standardize
from consensa_analysis.kinds.assign.features import Aligned, align
from consensa_analysis.kinds.assign.frozen import Frozen
from consensa_analysis.kinds.assign.sparse import align_sparse
from consensa_analysis.preparation.frozen_sparse import as_array, before_pca, sparse_rows, with_stand_ins
from consensa_analysis.preparation.molecules import fingerprints
from consensa_analysis.preparation.view_join import with_values
from consensa_engine.arrays import Flags, Floats, Ints
from consensa_engine.assign.references import Points
from consensa_engine.cluster.nmf import shares_of
from consensa_engine.preprocess.transform import Transform
from consensa_engine.space import Space
from consensa_engine.sparse.features import Features
from consensa_engine.sparse.normalised import normalised


@dataclass(frozen=True)
class Matched:
    """`training` and `points` have taken every step but the last, `projected`.

    They are `Features` only for a large sparse table, and a model with components.
    """

    training_ids: list[str]
    training: Points | Features
    ids: list[str]
    points: Points | Features
    imputed: Ints
    usable: Flags
    """See `are_usable`."""
    features: Aligned | None = None
    """How a table's features were matched."""
    gaps: Flags | None = None
    """Where `points` were filled, if anywhere."""
    unfilled: Floats | None = None
    """`points` with the training mean in the views that an item lacks, if any does."""


def match(spec: Assign, context: Context, frozen: Frozen, rows: Ints | None = None) -> Matched:
    """`rows` are those of the training table that the model was fitted to, if not all."""
    if context.dataset(spec.dataset).type == "molecules":
        return _molecules(spec, context, frozen)
    return _tables(spec, context, frozen, rows)


def are_usable(imputed: Ints, n_values: int) -> Flags:
    """Whether each item has at least half of the values that the model uses."""
    return 2 * imputed <= n_values


def _molecules(spec: Assign, context: Context, frozen: Frozen) -> Matched:
    model = frozen.model
    old, new = frozen.training(Molecules), context.data(spec.dataset, Molecules)
    made, transform = frozen.job.spec, model.transform
    training, points = (fingerprints(each, made["fingerprint"], made["fingerprint_bits"]) for each in (old, new))
    if not transform.is_identity:
        training, points = (
            transform.before_pca.apply(Space(each, model.metric).coordinates()) for each in (training, points)
        )
    context.warnings += context.dataset(spec.dataset).warnings
    imputed = np.zeros(len(new.ids), np.int64)
    return Matched(old.ids, training, new.ids, points, imputed, usable=imputed == 0)


def _tables(spec: Assign, context: Context, frozen: Frozen, rows: Ints | None) -> Matched:
    model = frozen.model
    old, new = frozen.training(Table), context.data(spec.dataset, Table)
    old = old if rows is None else with_values(old, rows)
    context.warnings += _reading_warnings(frozen.storage.dataset(model.dataset), context.dataset(spec.dataset))
    fitted, used = model.transform, model.transform.used(len(old.features))
    if rows is None and not spec.standardize and (matched := _sparse_items(spec, context, frozen, old, new)):
        return matched
    if spec.standardize:
        old, aligned = standardize(spec, context, frozen, new)
        fitted = after_normalisation(fitted)
    else:
        aligned = align(context, old, new, fitted.used_names(old.features))
    values = aligned.values
    gaps = np.isnan(values)[:, used]
    imputed = gaps.sum(axis=1)
    transform = _able_to_fill(context, frozen, fitted, old, new.ids, aligned.missing, gaps)
    transform = in_their_batches(spec, context, transform, frozen.steps.batch, old, new.ids, values.__getitem__)
    if transform.log_floor is not None and (raised := int(transform.floored(values)[:, used].sum())):
        context.warn(
            f"Raised {counted(raised, 'value')} to {transform.log_floor:g}, the floor of the model's logarithm."
        )
    training, points = _lazy_if_projected(before_pca(old, fitted), fitted), transform.before_pca.apply(values)
    usable = are_usable(imputed, len(used))
    return Matched(old.ids, training, new.ids, points, imputed, usable, aligned, gaps if gaps.any() else None)


def _sparse_items(spec: Assign, context: Context, frozen: Frozen, old: Table, new: Table) -> Matched | None:
    """None unless the new table is large and sparse, and the model's steps can leave it so."""
    fitted, used = frozen.model.transform, frozen.model.transform.used(len(old.features))
    rows = None if frozen.steps.impute == "knn" else sparse_rows(new, fitted)
    if rows is None or not (aligned := align_sparse(context, old, new, rows, fitted.used_names(old.features))):
        return None
    gaps = np.broadcast_to(~aligned.known[used], (len(new.ids), len(used)))
    imputed = np.full(len(new.ids), gaps[0].sum())
    transform = _able_to_fill(context, frozen, fitted, old, new.ids, aligned.features.missing, gaps[:1])
    transform = in_their_batches(spec, context, transform, frozen.steps.batch, old, new.ids, aligned.values_of)
    features = Features(normalised(aligned.rows, transform, aligned.known), transform, aligned.known)
    training, points = (_lazy_if_projected(each, fitted) for each in (before_pca(old, fitted), features))
    usable = are_usable(imputed, len(used))
    return Matched(old.ids, training, new.ids, points, imputed, usable, aligned.features, gaps if imputed[0] else None)


def _lazy_if_projected(points: Floats | Features, transform: Transform) -> Floats | Features:
    return as_array(points) if transform.components is None else points


def _able_to_fill(
    context: Context, frozen: Frozen, fitted: Transform, old: Table, ids: list[str], missing: list[str], gaps: Flags
) -> Transform:
    """With stand-ins for the `gaps` among the used features, which are reported. Those `missing` are gaps in all."""
    if not gaps.any():
        return fitted
    steps = frozen.steps
    _report_gaps(context, steps, missing, [ids[item] for item in np.flatnonzero(gaps.sum(axis=1) > len(missing))])
    with_gaps = fitted.used(len(old.features))[gaps.any(axis=0)]
    return with_stand_ins(fitted, old, with_gaps, steps.impute or "median", steps.neighbours)


def _reading_warnings(training: Dataset, dataset: Dataset) -> list[str]:
    """The upload's notes, but for advice on clustering its values, and for how the training file was read too."""
    warnings = [text for text in dataset.warnings if text not in training.warnings and not is_about_values(text)]
    if all(each.reading and each.facts.counts.get("censored") for each in (training, dataset)):
        then, now = (each.reading and each.reading.options.get("censored") for each in (training, dataset))
        if then != now:
            warnings.append(f"The dataset was read with `censored={now}`, and the model's with `censored={then}`.")
    return warnings


def _report_gaps(context: Context, steps: Preprocess, features: list[str], items: list[str]) -> None:
    gaps = []
    if features:
        gaps.append(f"The dataset lacks {len(features):,} of the model's features: {listing(features)}.")
    if items:
        gaps.append(f"There are missing values in {counted(len(items), 'item')}: {listing(items)}.")
    if steps.impute == "none":
        message = f"{gaps[0]} The model's `preprocess.impute` is none, so they stay unfilled."
        raise InvalidInput("missing_values", message, ids=items, features=features)
    how = {"mean": "the training mean", "knn": "the mean of the nearest training items"}
    filling = how.get(steps.impute or "median", "the training median")
    context.warnings += [f"{gap} Each was filled with {filling}." for gap in gaps]


def projected(points: Points | Features, model: Model) -> Points:
    """On the model's components, or as mixtures of its metagenes. No BLAS: that rounds a row by its company."""
    if isinstance(points, Features):
        return points.points(lambda block: np.asarray(projected(block, model)))
    if model.metagenes is not None:
        return shares_of(np.asarray(points), model.metagenes)
    components = model.transform.components
    if components is None:
        return points
    assert isinstance(points, np.ndarray)
    rows, axes = np.ascontiguousarray(points - components.mean), np.ascontiguousarray(components.axes)
    return np.asarray(np.einsum("if,cf->ic", rows, axes))
