"""Preprocessing a stored table."""

from dataclasses import dataclass, replace
from typing import Literal

from consensa.errors import InvalidInput
from consensa.preprocess import Preprocess, Preprocessed
from consensa.working_sizes import COMPONENTS
from consensa_analysis.annotations.join import Cells
from consensa_analysis.data.table import Table
from consensa_analysis.preparation.batches import correction_of, read_batches
from consensa_analysis.preparation.plans import plan_of
from consensa_analysis.preparation.record import record_of
from consensa_engine.arrays import Floats, Ints
from consensa_engine.distances.incomplete import pairwise_complete
from consensa_engine.distances.matrix import Distances
from consensa_engine.errors import DataError
from consensa_engine.preprocess.automatic import Plan, from_zero, has_one_main_axis
from consensa_engine.preprocess.fitting import Fitted, fit_transform
from consensa_engine.preprocess.recognise import Measurement
from consensa_engine.preprocess.transform import Transform
from consensa_engine.space import Space

Purpose = Literal["distances", "factors", "view"]
"""What a table is prepared for: to be clustered by itself, to be factorised by NMF, or to be joined to other views."""


@dataclass(frozen=True)
class Prepared:
    """Items that are ready to cluster, and how they came to be so."""

    space: Space
    transform: Transform
    record: Preprocessed
    before_pca: Space | None = None
    """The items on their features, if `space` holds principal components."""
    measurement: Measurement | None = None
    """What a table of samples holds. None for genes, molecules and distances."""
    depths: Floats | None = None
    """Each item's size factor, if counts were corrected for depth."""
    judged: Space | None = None
    """What a verdict tests in place of the features, if gaps or categories in those would pass for clusters."""
    logged: "Prepared | None" = None
    """For NMF on unlogged amounts: their usual preparation, by which the items are compared and judged."""


def prepare_table(
    table: Table,
    preprocess: Preprocess,
    metric: str,
    items_are_genes: bool | None = None,
    annotations: dict[str, Cells] | None = None,
    purpose: Purpose = "distances",
    listed: Ints | None = None,
) -> Prepared:
    """Under `impute` pairwise the space has its distances given, and its points are filled with medians.

    The batches are read from `annotations`, which are the table's own by default. `listed` are the only features to
    cluster by.
    """
    annotations = table.annotations if annotations is None else annotations
    plan = _suited(plan_of(table, preprocess, metric, items_are_genes, listed), purpose, preprocess, len(table.ids))
    steps = replace(plan.steps, impute=preprocess.impute or "median", neighbours=preprocess.neighbours)
    if preprocess.batch:
        steps = replace(steps, batches=read_batches(preprocess.batch, table.ids, annotations))
    fitted = fit_transform(table.values, steps)
    transform, distances = fitted.transform, None
    if preprocess.impute == "pairwise" and transform.fill is not None:
        overlap = preprocess.overlap(fitted.points.shape[1])
        try:
            distances = pairwise_complete(replace(transform, fill=None).apply(table.values), metric, overlap)
        except DataError as error:
            pair = " and ".join(repr(table.ids[item]) for item in error.items)
            raise InvalidInput(error.code, f"{error}: {pair}. Remove one, or choose another `impute`.") from error
    prepared = prepared_from(table, preprocess, metric, plan, fitted, distances)
    if preprocess.batch:
        prepared.record.batch = correction_of(preprocess.batch, table, transform, fitted.features, annotations)
    return prepared


def prepared_from(
    table: Table, preprocess: Preprocess, metric: str, plan: Plan, fitted: Fitted, distances: Distances | None = None
) -> Prepared:
    """The items in their space, once the plan's steps are fitted."""
    transform = fitted.transform
    if transform.depth is not None and not transform.depth.reference.any():
        raise InvalidInput(
            "invalid_parameter",
            f"`preprocess.normalize` {plan.steps.normalize} finds no feature to compare the items by. "
            "The median of ratios needs some without a zero; total does not.",
        )
    components = transform.components
    has_several_axes = components and not has_one_main_axis(components, len(fitted.points))
    by_direction = plan.by_direction and metric == "euclidean" and has_several_axes
    return Prepared(
        Space(fitted.points, "cosine" if by_direction else metric, distances),
        transform,
        record_of(table, preprocess, replace(plan, by_direction=bool(by_direction)), fitted),
        None if transform.components is None else Space(fitted.features, "euclidean"),
        None if plan.items_are_genes else plan.measurement,
        None if plan.measurement == "intensities" else fitted.size_factors,
    )


def _suited(plan: Plan, purpose: Purpose, preprocess: Preprocess, n_items: int) -> Plan:
    """Every view ends in principal components, however narrow it is."""
    if purpose == "view":
        count = plan.steps.pca or max(min(COMPONENTS, n_items - 1), 1)
        return replace(plan, steps=replace(plan.steps, pca=count, rare_axes=False), by_direction=False)
    return from_zero(plan, bool(preprocess.log2)) if purpose == "factors" else plan
