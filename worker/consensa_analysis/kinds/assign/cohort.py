"""A cohort from another platform: normalised by its own scale, and then brought onto the model's."""

from dataclasses import replace

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.assign import Assign
from consensa.preprocess import Preprocess
from consensa.wording import counted
from consensa_analysis.data.sparse_table import sparse_form
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.context import Context
from consensa_analysis.kinds.assign.batches import without_own_batches
from consensa_analysis.kinds.assign.features import Aligned, align
from consensa_analysis.kinds.assign.frozen import Frozen
from consensa_analysis.preparation.plans import named_steps, plan_of
from consensa_analysis.preparation.sparse import fit_normalisation, recognisable
from consensa_analysis.preparation.view_join import rows_with_values, with_values
from consensa_engine.arrays import Ints
from consensa_engine.assign.standardize import standardized
from consensa_engine.numeric.moments import moments
from consensa_engine.preprocess.automatic import from_zero
from consensa_engine.preprocess.fitting import Steps
from consensa_engine.preprocess.recognise import recognise
from consensa_engine.preprocess.transform import Transform
from consensa_engine.sparse.preparation import plan_for

FEWEST_TO_STANDARDIZE = 10


def standardize(spec: Assign, context: Context, frozen: Frozen, cohort: Table) -> tuple[Table, Aligned]:
    """The training table under the model's normalisation, and the cohort in its features.

    Those of the cohort's features that reach the model's distances are on the training table's scale.

    In a tree the whole cohort stands for all the training items, and not for those of one group. So it is matched
    to those, and then takes the change that the group's own normalisation makes to the group's items.
    """
    if len(cohort.ids) < FEWEST_TO_STANDARDIZE:
        raise InvalidInput(
            "too_few_items",
            f"`standardize` takes each feature's mean and spread from the cohort, which needs {FEWEST_TO_STANDARDIZE} "
            f"items or more. This one has {counted(len(cohort.ids), 'item')}.",
        )
    training = _normalised_training(frozen)
    whole = _normalised_training(frozen.root) if frozen.root else training
    cohort = replace(cohort, values=own_normalisation(cohort, frozen.root or frozen).apply(cohort.values), limits=[])
    if frozen.model.transform.combat and (batch := frozen.steps.batch):
        cohort = without_own_batches(spec, context, batch, cohort)
    aligned = align(context, training, cohort, frozen.model.transform.used_names(training.features), by_gene=True)

    needed = _needed_features(frozen, len(training.features))
    reference = whole.values.take(needed, axis=1)
    values = standardized(aligned.values.take(needed, axis=1), reference)
    if frozen.root:
        old_means, old_spreads = moments(reference[np.isin(whole.ids, training.ids)])
        means, spreads = moments(training.values.take(needed, axis=1))
        values = (values - old_means) * spreads / np.where(old_spreads > 0, old_spreads, np.inf) + means
    aligned.values[:, needed] = np.maximum(values, 0) if frozen.is_nmf else values
    return training, aligned


def _needed_features(frozen: Frozen, n_features: int) -> Ints:
    """Those that the model uses; or all, where the nearest items by all of them fill a missing value."""
    return np.arange(n_features) if frozen.steps.impute == "knn" else frozen.model.transform.used(n_features)


def own_normalisation(cohort: Table, frozen: Frozen) -> Transform:
    """Depth, logarithm and centring, fitted to the cohort.

    They are the model's steps if the two tables hold the same sort of values, and otherwise follow from the cohort.
    """
    steps = frozen.steps
    if steps.reduce is None and frozen.job.spec.get("views"):
        steps = steps.model_copy(update={"reduce": steps.auto})
    if recognise(recognisable(cohort)) != recognise(recognisable(frozen.training(Table))):
        steps = Preprocess(reduce=steps.reduce)
    if sparse := sparse_form(cohort):
        plan = plan_for(sparse.rows, *named_steps(steps, frozen.model.metric), False)
    else:
        plan = plan_of(cohort, steps, frozen.model.metric, items_are_genes=False)
    if frozen.is_nmf:
        plan = from_zero(plan, bool(steps.log2))
    first = ("normalize", "log2", "softened", "logged_features", "centre_items", "from_zero")
    return fit_normalisation(cohort, Steps(**{name: getattr(plan.steps, name) for name in first}))


def _normalised_training(frozen: Frozen) -> Table:
    """Without the items that lack this view."""
    table = frozen.training(Table)
    table = with_values(table, rows_with_values(table))
    return replace(table, values=frozen.model.transform.normalisation.apply(table.values))


def after_normalisation(transform: Transform) -> Transform:
    """The steps that are left for values that are normalised already."""
    last = ("fill", "kept", "centre", "spread", "components", "donors")
    return Transform(**{name: getattr(transform, name) for name in last})
