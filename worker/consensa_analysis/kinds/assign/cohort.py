"""A cohort from another platform: normalised by its own scale, and then brought onto the model's."""

from dataclasses import replace

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds import stored_preprocess
from consensa.kinds.assign import Assign
from consensa.preprocess import Preprocess
from consensa.wording import counted
from consensa_analysis.data.sparse_table import sparse_form
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.context import Context
from consensa_analysis.kinds.assign.batches import without_own_batches
from consensa_analysis.kinds.assign.features import Aligned, align
from consensa_analysis.kinds.assign.frozen import Frozen
from consensa_analysis.preparation.sparse import fit_normalisation, recognisable
from consensa_analysis.preparation.tables import named_steps
from consensa_analysis.preparation.view_join import with_values
from consensa_engine.assign.standardize import standardized
from consensa_engine.numeric.moments import moments
from consensa_engine.preprocess.automatic import complete, from_zero
from consensa_engine.preprocess.fitting import Steps
from consensa_engine.preprocess.recognise import recognise
from consensa_engine.preprocess.transform import Transform
from consensa_engine.sparse.preparation import plan_for

FEWEST_TO_STANDARDIZE = 10


def standardize(spec: Assign, context: Context, frozen: Frozen, cohort: Table) -> tuple[Table, Aligned]:
    """The training table under the model's normalisation, and the cohort in its features and on its scale.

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
    if frozen.model.transform.combat:
        cohort = without_own_batches(spec, context, frozen.job.spec["preprocess"]["batch"], cohort)
    used = frozen.model.transform.used_names(training.features)
    aligned = align(context, training, cohort, used, by_gene=True)
    values = standardized(aligned.values, whole.values)
    if frozen.root:
        old_means, old_spreads = moments(whole.values[np.isin(whole.ids, training.ids)])
        means, spreads = moments(training.values)
        values = (values - old_means) * spreads / np.where(old_spreads > 0, old_spreads, np.inf) + means
    if frozen.job.spec.get("algorithm") == "nmf":
        values = np.maximum(values, 0)
    return training, replace(aligned, values=values)


def own_normalisation(cohort: Table, frozen: Frozen) -> Transform:
    """Depth, logarithm and centring, fitted to the cohort.

    They are the model's steps if the two tables hold the same sort of values, and otherwise follow from the cohort.
    """
    steps = Preprocess.model_validate(stored_preprocess(frozen.job.spec))
    if steps.reduce is None and frozen.job.spec.get("views"):
        steps = steps.model_copy(update={"reduce": steps.auto})
    if recognise(recognisable(cohort)) != recognise(recognisable(frozen.training(Table))):
        steps = Preprocess(reduce=steps.reduce)
    sparse, named = sparse_form(cohort), named_steps(steps, frozen.model.metric)
    plan = plan_for(sparse.rows, *named, False) if sparse else complete(cohort.values, *named, items_are_genes=False)
    if frozen.job.spec.get("algorithm") == "nmf":
        plan = from_zero(plan, bool(steps.log2))
    first = ("normalize", "log2", "softened", "logged_features", "centre_items", "from_zero")
    return fit_normalisation(cohort, Steps(**{name: getattr(plan.steps, name) for name in first}))


def _normalised_training(frozen: Frozen) -> Table:
    """Without the items that lack this view."""
    table = frozen.training(Table)
    table = with_values(table, np.flatnonzero(~np.isnan(table.values).all(axis=1)))
    return replace(table, values=frozen.model.transform.normalisation.apply(table.values))


def after_normalisation(transform: Transform) -> Transform:
    """The steps that are left for values that are normalised already."""
    last = ("fill", "kept", "centre", "spread", "components", "donors")
    return Transform(**{name: getattr(transform, name) for name in last})
