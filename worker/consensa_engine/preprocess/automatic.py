"""Choosing the steps that the user left unset, as an expert would for such a table."""

from dataclasses import dataclass, replace

import numpy as np

from consensa.algorithms import LANDMARKS
from consensa.working_sizes import COMPONENTS, TOP_FEATURES, WIDE
from consensa_engine.arrays import Floats, Ints
from consensa_engine.numeric.pca import Components
from consensa_engine.numeric.spacing import spread_over
from consensa_engine.preprocess.depth import always_positive
from consensa_engine.preprocess.fitting import Steps
from consensa_engine.preprocess.recognise import (
    AMOUNTS,
    Measurement,
    items_are_like_genes,
    recognise,
    share_a_profile,
    skewed_features,
)

_FEWEST_FOR_RATIOS = 50
"""Features without a zero that the median of ratios needs. With fewer, the totals are the safer guide."""
DEPTH_ITEMS = 20_000
"""The most items in which those features are looked for."""


@dataclass(frozen=True)
class Named:
    """The steps that the user named; None for each that is left to the data."""

    normalize: str | None = None
    log2: bool | None = None
    top_features: int | None = None
    scale: str | None = None
    pca: int | None = None
    listed: Ints | None = None
    """The only features to cluster by."""


@dataclass(frozen=True)
class Plan:
    """What was recognised, and the steps that follow."""

    measurement: Measurement
    items_are_genes: bool
    steps: Steps
    by_direction: bool = False
    """Whether the items may be compared by the directions of their components alone; see `has_one_main_axis`."""


def complete(values: Floats, named: Named, reduce: bool, items_are_genes: bool | None = None) -> Plan:
    """The steps for a table of (items, features). A step that is named is taken as it is.

    Parameters
    ----------
    values
        With NaN for a missing value.
    named
        The user's own choices.
    reduce
        Whether to go beyond depth and logarithm: to choose features, centre and take principal components.
    items_are_genes
        If the ids tell. Depth is never corrected across genes.

    Examples
    --------
    >>> counts = np.random.default_rng(0).poisson(np.geomspace(1, 5000, 3000), size=(40, 3000)).astype(float)
    >>> plan = complete(counts, Named(), reduce=True)
    >>> plan.measurement, plan.steps.normalize, plan.steps.top_features, plan.steps.pca
    ('counts', 'median_ratio', 1000, 20)
    """
    measurement = recognise(values)
    amounts = measurement in AMOUNTS
    if items_are_genes is None:
        items_are_genes = amounts and items_are_like_genes(values)
    steps = Steps(
        log2=bool(named.log2),
        listed=named.listed,
        top_features=named.top_features,
        scale=named.scale or "auto",
        pca=named.pca,
    )
    if named.normalize:
        steps = replace(steps, normalize=named.normalize)
    elif amounts and not items_are_genes:
        steps = replace(steps, normalize=depth_method(values, measurement))
    if named.log2 is None and amounts:
        steps = replace(steps, log2=True, softened=not items_are_genes)
    elif named.log2 is None and measurement == "ratios":
        steps = replace(steps, log2=True)
    if named.scale is None and measurement not in ("mixed_units", "one_unit"):
        steps = replace(steps, scale="none")
    if reduce:
        steps = _reduced(values, named, steps, measurement, items_are_genes)
    return Plan(measurement, items_are_genes, steps, by_direction=named.pca is None and steps.pca is not None)


def from_zero(plan: Plan, log2: bool) -> Plan:
    """The plan for NMF, without the steps that give negative values. Its divergence suits amounts unlogged."""
    steps = replace(plan.steps, from_zero=True, log2=log2, logged_features=None, centre_items=False, pca=None)
    return replace(plan, steps=steps, by_direction=False)


def has_one_main_axis(components: Components, n_items: int) -> bool:
    """Whether the first component outweighs all the rest. Directions would then merge doses or stages along it.

    Among many items the last component is noise, and only what exceeds it counts. Otherwise some of one large cloud,
    which points every way, would always share the direction of a rare group beside it.
    """
    explained = components.explained - (components.explained[-1] if n_items > LANDMARKS else 0)
    return bool(explained[0] > explained[1:].sum())


def depth_method(values: Floats, measurement: Measurement) -> str:
    """The median of ratios if enough features have no zero, and otherwise the total."""
    usable = always_positive(values[spread_over(len(values), DEPTH_ITEMS)]).sum()
    enough = usable >= max(_FEWEST_FOR_RATIOS, values.shape[1] / 10)
    return "median_ratio" if enough and measurement != "sparse_counts" else "total"


def _reduced(values: Floats, named: Named, steps: Steps, measurement: Measurement, items_are_genes: bool) -> Steps:
    """Even out skewed features, take away each item's level, and bring a wide table down to its main patterns."""
    n_items, n_features = values.shape
    wide, logged = n_features >= WIDE, steps.log2 or measurement == "logarithms"
    if named.log2 is None and measurement in ("mixed_units", "one_unit"):
        skewed = skewed_features(values)
        if skewed.mean() >= 0.5 or (skewed.any() and measurement == "mixed_units"):
            steps = replace(steps, logged_features=np.flatnonzero(skewed), scale=named.scale or "zscore")
    if named.normalize is None and (items_are_genes or (wide and logged and share_a_profile(values))):
        steps = replace(steps, centre_items=n_features > 2)
    if not wide or (named.listed is not None and len(named.listed) < WIDE):
        return steps
    if named.top_features is None and measurement != "mixed_units":
        steps = replace(steps, top_features=TOP_FEATURES, by_variance=True)
    if named.pca is None:
        steps = replace(steps, pca=max(min(COMPONENTS, n_items - 1), 1), rare_axes=True)
    return replace(steps, drop_scarce=True)
