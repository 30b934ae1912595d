"""What preprocessing recognised and did, in words."""

from typing import Any, cast

import numpy as np

from consensa.preprocess import Preprocess, Preprocessed
from consensa.wording import counted, listing
from consensa_analysis.data.table import Table
from consensa_analysis.report.phrases import in_prose
from consensa_engine.arrays import Ints
from consensa_engine.preprocess.automatic import Plan
from consensa_engine.preprocess.fitting import Fitted
from consensa_engine.preprocess.recognise import Measurement
from consensa_engine.preprocess.transform import Transform

_MEASUREMENTS: dict[Measurement, str] = {
    "counts": "counts",
    "sparse_counts": "sparse counts, as of a microbiome or of single cells",
    "scaled_counts": "unlogged amounts with zeros, such as TPM, FPKM or fractional counts",
    "intensities": "unlogged intensities",
    "ratios": "unlogged ratios",
    "compositions": "relative abundances",
    "proportions": "proportions, such as methylation values",
    "logarithms": "logarithms, or others on an even scale",
    "scores": "scores or flags",
    "mixed_units": "measurements in mixed units",
    "one_unit": "measurements on a common scale",
}
_DEPTHS = {
    "median_ratio": "the median of ratios",
    "tmm": "the trimmed mean of M-values (TMM)",
    "total": "each item's total",
}


def record_of(table: Table, preprocess: Preprocess, plan: Plan, fitted: Fitted) -> Preprocessed:
    """The steps one by one, and in one sentence. That leaves out the repairs, which become warnings."""
    transform = fitted.transform
    first = _normalising(table, plan, transform)
    repairs, imputed, usable = _repairs(table, preprocess, transform, plan.steps.listed)
    last = _reducing(plan, fitted, usable)
    return Preprocessed(
        n_features=fitted.points.shape[1],
        scale=cast(Any, transform.scale),
        imputed=imputed,
        steps=[*map(_sentence, first), *repairs, *map(_sentence, last)],
        recognised=plan.measurement if preprocess.auto else None,
        summary=_summary(plan if preprocess.auto else None, [*first, *last]),
        features=transform.used_names(table.features),
        repairs=repairs,
    )


def _sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def _summary(plan: Plan | None, clauses: list[str]) -> str | None:
    done = in_prose(clauses, len(clauses)) if clauses else ""
    if plan is None:
        return _sentence(done) if done else None
    genes = ", with genes as the items" if plan.items_are_genes else ""
    return f"Took the values for {_MEASUREMENTS[plan.measurement]}{genes}; {done or 'used them as they are'}."


def _normalising(table: Table, plan: Plan, transform: Transform) -> list[str]:
    clauses = []
    if transform.depth is not None:
        what = "loading" if plan.measurement == "intensities" else "depth"
        clauses.append(f"corrected for {what} by {_DEPTHS[transform.depth.method]}")
    if transform.log_floor is not None:
        added = np.format_float_positional(transform.log_offset, 3, fractional=False, trim="-")
        clauses.append(f"took log2(x + {added})" if transform.log_offset else "took log2")
    if transform.feature_logs is not None:
        names = [table.features[feature] for feature in transform.feature_logs.features]
        clauses.append(f"took log2 of {counted(len(names), 'skewed feature')} ({listing(names, 3)})")
    if transform.offset is not None:
        ways = {"clr": "took the centred log-ratio", "median": "subtracted each item's median"}
        clauses.append(ways.get(plan.steps.normalize, "centred each item"))
    if transform.combat is not None and len(transform.combat.names) > 1:
        floor = " (raising what fell below 0 to 0)" if plan.steps.from_zero else ""
        clauses.append(f"removed the effect of {len(transform.combat.names):,} batches by ComBat{floor}")
    return clauses


def _repairs(
    table: Table, preprocess: Preprocess, transform: Transform, listed: Ints | None
) -> tuple[list[str], int, int]:
    """The steps that made up for faults in the data; then the values filled, and the features that had any."""
    repairs, imputed, usable = list[str](), 0, len(table.features if listed is None else listed)
    if transform.log_floor in (0, 1) and np.nanmin(table.values) < 0:
        raised = counted(int(transform.floored(table.values).sum()), "value")
        where = "below 1 to 1" if transform.log_floor else "to 0"
        repairs.append(f"Raised {raised} {where}, since negative values have no logarithm.")
    if transform.fill is None:
        return repairs, imputed, usable
    gaps = np.isnan(table.values).sum(axis=0)
    if listed is not None:
        gaps[np.setdiff1d(np.arange(len(gaps)), listed)] = 0
    dropped = gaps > 0 if preprocess.impute == "drop" else gaps == len(table.ids)
    if dropped.any():
        names = listing([table.features[feature] for feature in np.flatnonzero(dropped)])
        why = "missing values" if preprocess.impute == "drop" else "no values"
        repairs.append(f"Left out {counted(dropped.sum(), 'feature that has', 'features that have')} {why}: {names}.")
    gaps = gaps[transform.used(len(gaps))] if preprocess.reduce else gaps[~dropped]
    where = f"{counted(gaps.sum(), 'missing value')} in {counted(int(np.count_nonzero(gaps)), 'feature')}"
    if preprocess.impute == "pairwise":
        repairs.append(
            f"Compared each pair over the features that both have, passing over {where}. Figures, null references "
            "and indices that need coordinates take the feature's median for them."
        )
    elif imputed := int(gaps.sum()):
        nearest = f"the mean of the {preprocess.neighbours} nearest items"
        how = nearest if preprocess.impute == "knn" else f"the feature's {preprocess.impute or 'median'}"
        repairs.append(f"Filled {where} with {how}.")
    return repairs, imputed, usable - int(dropped.sum())


def _reducing(plan: Plan, fitted: Fitted, usable: int) -> list[str]:
    clauses, transform, kept = [], fitted.transform, fitted.features.shape[1]
    if plan.steps.listed is not None:
        clauses.append(f"took the {counted(len(plan.steps.listed), 'listed feature')}")
    if fitted.scarce:
        clauses.append(f"left out {counted(fitted.scarce, 'barely measured feature')}")
    if kept < usable - fitted.scarce:
        spread = "variance" if plan.steps.by_variance else "median absolute deviation"
        clauses.append(f"kept the {counted(kept, 'feature')} with the largest {spread}")
    if transform.scale == "zscore" and plan.steps.from_zero:
        clauses.append("divided each feature by its standard deviation, as their units differ")
    elif transform.scale == "zscore":
        clauses.append("z-scored each feature" + (", as their units differ" if plan.steps.scale == "auto" else ""))
    elif transform.scale == "center":
        clauses.append("centred each feature")
    if transform.components is not None:
        explained = transform.components.explained
        clauses.append(f"kept {counted(len(explained), 'principal component')} ({explained.sum():.0%} of the variance)")
        if rare := fitted.points.shape[1] - len(explained):
            clauses.append(f"added {counted(rare, 'axis', 'axes')} along which a few items lie far out together")
    if plan.by_direction:
        clauses.append("scaled each item to length 1")
    return clauses
