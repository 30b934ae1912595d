"""Choosing and fitting the preprocessing of a sparse table. The answer is the dense table's, to within rounding."""

from dataclasses import replace

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.numeric.pca import Components, components_of_products, principal_components
from consensa_engine.numeric.spacing import spread_over
from consensa_engine.preprocess.automatic import DEPTH_ITEMS, Named, Plan, complete, depth_method
from consensa_engine.preprocess.combat import combat_of_moments
from consensa_engine.preprocess.depth import Depth, Offset, fit_depth
from consensa_engine.preprocess.fitting import Fitted, Steps, fit_logarithm, softening_items
from consensa_engine.preprocess.mixed_units import has_mixed_units
from consensa_engine.preprocess.rare_axes import with_rare_axes
from consensa_engine.preprocess.recognise import SAMPLED_ITEMS
from consensa_engine.preprocess.selection import absolute_deviations, barely_measured, eligible_features, widest
from consensa_engine.preprocess.transform import Transform
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.sparse.features import Features
from consensa_engine.sparse.normalised import BLOCK_CELLS, Normalised, levels, size_factors
from consensa_engine.sparse.parts import dense_part, sparse_part
from consensa_engine.sparse.rows import SparseRows
from consensa_engine.sparse.survey import Survey, survey

_PRODUCT_BLOCKS = 8
_PRODUCT_ITEMS = 1024
"""The fewest rows at a time for which a product of matrices runs at full speed."""


def sampled_items(rows: SparseRows) -> Floats:
    """The items by which a table is recognised, dense."""
    return dense_part(rows, spread_over(len(rows), SAMPLED_ITEMS))


def plan_for(rows: SparseRows, named: Named, reduce: bool, items_are_genes: bool | None = None) -> Plan:
    """`automatic.complete` for a wide sparse table, from the very items that it would look at in the dense one."""
    sample = sampled_items(rows)
    plan = complete(sample, named, reduce, items_are_genes)
    steps = plan.steps
    if not named.normalize and steps.normalize == "median_ratio":
        least = survey(sparse_part(rows, spread_over(len(rows), DEPTH_ITEMS))).features.least
        steps = replace(steps, normalize=depth_method(least[np.newaxis], plan.measurement))
    if steps.scale == "auto" and not has_mixed_units(sample):
        steps = replace(steps, scale="none")
    return replace(plan, steps=steps)


def dense_step(steps: Steps, least: float) -> str | None:
    """The step that `fit_sparse` cannot take on a table with this least value, in words; None if it takes them all."""
    if steps.normalize in ("tmm", "median"):
        return f"`preprocess.normalize` {steps.normalize}"
    if steps.from_zero:
        return "NMF"
    if steps.logged_features is not None or steps.scale == "auto":
        return "evening out features in mixed units"
    if least < 0 and (steps.log2 or steps.normalize == "clr"):
        return "a logarithm of negative values"
    return None


def fit_sparse(rows: SparseRows, steps: Steps) -> tuple[Fitted, Features]:
    """`fitting.fit_transform` for a sparse table.

    Parameters
    ----------
    rows
        (items, features).
    steps
        With no `dense_step`.

    Returns
    -------
    fitted : Fitted
        Its `features` hold no item.
    features : Features
        They serve the items instead.

    Examples
    --------
    >>> rows = SparseRows.of(np.array([[0.0, 0, 3], [0, 1, 0], [0, 0, 15]]))
    >>> fit_sparse(rows, Steps(log2=True, top_features=1, by_variance=True))[0].points.tolist()
    [[2.0], [0.0], [4.0]]
    """
    seen = survey(rows)
    depth = _fit_depth(rows, seen, steps.normalize)
    factors = np.ones(len(rows)) if depth is None else size_factors(rows, depth, np.ones(rows.width, np.bool_))
    table = Normalised(rows, factors, _fit_logarithm(rows, factors, steps), np.zeros(len(rows)))
    sums, offset = levels(table), None
    means = table.zero + sums.means
    if steps.normalize == "clr" or steps.centre_items:
        offset = Offset(np.zeros(rows.width) if steps.normalize == "clr" else means)
        table = replace(table, offsets=table.zero + sums.item_means - offset.reference.mean())
        means = means - table.offsets.mean()
    deviations = sums.deviations(with_offsets=offset is not None)
    if steps.batches is not None:
        table, means, deviations = _without_batches(table, steps.batches, with_offsets=offset is not None)

    scarce = barely_measured(_n_above_least(rows, seen), len(rows)) if steps.drop_scarce else None
    kept, n_scarce = eligible_features(np.ones(rows.width, np.bool_), steps.listed, scarce)
    if steps.top_features is not None and steps.top_features < len(kept):
        spreads = deviations[np.newaxis] if steps.by_variance else _absolute_deviations(table)
        kept = kept[widest(spreads[:, kept], steps.top_features)]
    transform = replace(table.logarithm, depth=depth, offset=offset, combat=table.combat)
    transform = replace(transform, kept=kept if len(kept) < rows.width else None)
    means, deviations = means[kept], deviations[kept]
    if steps.scale != "none":
        spread = np.where(deviations > 0, deviations, 1) if steps.scale == "zscore" else None
        transform, means = replace(transform, centre=means, spread=spread), np.zeros(len(kept))

    features = Features(table, transform)
    components = None if steps.pca is None else _components(features, means, min(steps.pca, len(kept)))
    if components is not None and steps.rare_axes:
        components = with_rare_axes(components, features.__getitem__, len(rows), factors)
    points = features.points() if components is None else features.points(components.project)
    transform, no_items = replace(transform, components=components), np.empty((0, len(kept)))
    return Fitted(transform, no_items, points, n_scarce, None if depth is None else factors), features


def _without_batches(table: Normalised, batches: list[str], with_offsets: bool) -> tuple[Normalised, Floats, Floats]:
    """The table under ComBat, and then each feature's mean and standard deviation."""

    def moments_of(items: Ints) -> Floats:
        sums = levels(table, items)
        means = table.zero + sums.means - table.offsets[items].mean()
        return np.stack([np.full(len(means), len(items)), means, sums.deviations(with_offsets)])

    combat, (counts, means, deviations) = combat_of_moments(moments_of, batches)
    means, deviations = means * combat.scales + combat.shifts, deviations * combat.scales
    overall = np.average(means, axis=0, weights=counts)
    variances = np.average(deviations**2 + (means - overall) ** 2, axis=0, weights=counts)
    return replace(table, combat=combat), overall, np.sqrt(variances)


def _fit_depth(rows: SparseRows, seen: Survey, method: str) -> Depth | None:
    if method == "total":
        return Depth(method, np.maximum(seen.features.total / len(rows), 0))
    if method != "median_ratio":
        return None
    usable, reference = np.flatnonzero(seen.features.least > 0), np.zeros(rows.width)
    step = 1 + 16 * BLOCK_CELLS // len(rows)
    for start in range(0, len(usable), step):
        some = usable[start : start + step]
        reference[some] = fit_depth(dense_part(rows, np.arange(len(rows)), some), method).reference
    return Depth(method, reference)


def _fit_logarithm(rows: SparseRows, factors: Floats, steps: Steps) -> Transform:
    """Each logarithm is fitted to the few values that settle it: a sample of the items, or 0 and the least above it."""
    if steps.normalize == "clr":
        return fit_logarithm(np.array([[0.0, rows.values.min()]]), steps)
    if not steps.softened:
        return fit_logarithm(np.zeros((1, 1)), steps)
    items = softening_items(*rows.shape)
    return fit_logarithm(dense_part(rows, items) / factors[items, np.newaxis], steps)


def _n_above_least(rows: SparseRows, seen: Survey) -> Ints:
    """For each feature, the items in which it rises above its lowest value."""
    above, least = seen.features.n_nonzero.copy(), seen.features.least
    if least.any():
        for start in range(0, len(rows.values), BLOCK_CELLS):
            values, columns = rows.values[start : start + BLOCK_CELLS], rows.columns[start : start + BLOCK_CELLS]
            np.subtract.at(above, columns[values == least[columns]], 1)
        above += np.where(least < 0, len(rows) - seen.features.n_nonzero, 0)
    return above


def _absolute_deviations(table: Normalised) -> Floats:
    def block(start: int, stop: int) -> Floats:
        return absolute_deviations(table.columns(start, stop))

    return np.concatenate(in_blocks(block, table.rows.width, 8 * BLOCK_CELLS // len(table.rows)), axis=1)


def _components(features: Features, means: Floats, count: int) -> Components:
    n_items, width = features.shape
    if n_items < width:
        return principal_components(features.points(), count)
    step = max(BLOCK_CELLS // width, _PRODUCT_ITEMS)

    def block(start: int, stop: int) -> Floats:
        products = np.zeros((width, width))
        for first in range(start, stop, step):
            values = features[np.arange(first, min(first + step, stop))]
            values -= means
            products += values.T @ values
        return products

    products = sum(in_blocks(block, n_items, max(-(-n_items // _PRODUCT_BLOCKS), step)), np.zeros((width, width)))
    return components_of_products(products, means, count)
