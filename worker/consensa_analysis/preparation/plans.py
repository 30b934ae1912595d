"""From a spec's `preprocess` to the engine's plan of steps for a table."""

from dataclasses import replace

import numpy as np

from consensa.preprocess import Preprocess
from consensa_analysis.data.table import Table
from consensa_engine.arrays import Ints
from consensa_engine.preprocess.automatic import Named, Plan, complete


def plan_of(
    table: Table, preprocess: Preprocess, metric: str, items_are_genes: bool | None, listed: Ints | None = None
) -> Plan:
    """The steps that are named, and those that follow from the values.

    Cytometry's reader has already brought its channels to one even scale. A bright cell was not loaded more, and
    z-scores would make an unstained channel's noise count as a marker does. So there only the named steps change the
    values, though a wide spectrum is still reduced.
    """
    named, reduce = named_steps(preprocess, metric, listed)
    with np.errstate(all="ignore"):
        if not table.cofactors:
            return complete(table.values, named, reduce, items_are_genes)
        plan = complete(table.values, _with_the_rest_off(named), reduce, items_are_genes=False)
    return replace(plan, measurement="one_unit")


def named_steps(preprocess: Preprocess, metric: str, listed: Ints | None = None) -> tuple[Named, bool]:
    """And whether to reduce. Metrics that ask only whether two values are equal take no automatic step."""
    if metric in ("jaccard", "hamming"):
        preprocess = named_steps_only(preprocess, scale=False)
    named = Named(preprocess.normalize, preprocess.log2, preprocess.top_features, preprocess.scale, preprocess.pca)
    named = replace(named, listed=listed)
    return named if preprocess.auto else _with_the_rest_off(named), bool(preprocess.reduce)


def named_steps_only(preprocess: Preprocess, scale: bool = True) -> Preprocess:
    """Without automatic depth and logarithm. Mixed units are still z-scored, unless `scale` is false."""
    chosen = preprocess.scale
    if preprocess.scales_mixed_units:
        chosen = "auto" if scale else "none"
    return preprocess.model_copy(update={"auto": False, "reduce": False, "scale": chosen})


def _with_the_rest_off(named: Named) -> Named:
    return replace(named, normalize=named.normalize or "none", log2=bool(named.log2), scale=named.scale or "none")
