"""How far new items are from the training items, by what was measured of them."""

from dataclasses import replace

import numpy as np

from consensa.working_sizes import JUDGING_CELLS
from consensa_analysis.data.model import Model
from consensa_analysis.kinds.assign.matching import Matched
from consensa_engine.arrays import Flags, Ints
from consensa_engine.assign.placement import Placed, Rule, fit_rule, some_of_each_first
from consensa_engine.distances.matrix import measurable
from consensa_engine.sparse.features import Features

_BATCH = 8192
"""The new items of a sparse table that are dense at a time."""


def judged(model: Model, new: Matched, usable: Flags, rule: Rule, placed: Placed) -> Placed:
    """For the usable items, which `rule` has `placed`.

    Projection hides what is odd off the components, and draws new items of wide data towards the mean, so this
    comes before it. A filled value may lie between all clusters, so the nearest training item's takes its place.
    """
    items = np.flatnonzero(usable)
    if model.transform.components is None and model.metagenes is None:
        return _with_gaps_borrowed(new, items, rule, placed)
    rule = _rule_before_projection(model, new)
    batches = np.array_split(items, 1 + len(items) // _BATCH) if isinstance(new.points, Features) else [items]
    parts = [_with_gaps_borrowed(new, batch, rule, rule.place(new.points[batch])) for batch in batches]
    return Placed(**{name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(placed)})


def _rule_before_projection(model: Model, new: Matched) -> Rule:
    labels = model.reference_labels
    if not isinstance(new.training, Features):
        return fit_rule(new.training, "euclidean", labels, model.core, model.by_landmarks)
    shuffled = np.random.default_rng(0).permutation(len(labels))
    one_of_each = shuffled[np.unique(labels[shuffled], return_index=True)[1]]
    sample = np.union1d(some_of_each_first(shuffled, labels)[:JUDGING_CELLS], one_of_each)
    rule = fit_rule(new.training[sample], "euclidean", labels[sample], model.core[sample], model.by_landmarks)
    return replace(rule, items=sample[rule.items])


def _with_gaps_borrowed(new: Matched, items: Ints, rule: Rule, placed: Placed) -> Placed:
    if new.gaps is None:
        return placed
    filled, of_nearest = np.asarray(new.points[items]), np.asarray(new.training[placed.nearest])
    borrowed = np.where(new.gaps[items], of_nearest, filled)
    return rule.place(np.where(measurable(borrowed, rule.metric)[:, None], borrowed, filled))
