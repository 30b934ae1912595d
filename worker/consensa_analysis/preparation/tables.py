"""Preprocessing a stored table, and putting what was done into words."""

from dataclasses import replace
from typing import Any, cast

import numpy as np

from consensa.errors import InvalidInput
from consensa.preprocess import Preprocess, Preprocessed
from consensa.wording import counted, listing
from consensa_analysis.data.table import Table
from consensa_engine.distances.incomplete import pairwise_complete
from consensa_engine.errors import DataError
from consensa_engine.preprocess.transform import Steps, Transform, fit_transform
from consensa_engine.space import Space


def prepare_table(table: Table, preprocess: Preprocess, metric: str) -> tuple[Space, Transform, Preprocessed]:
    """Under `impute` pairwise the space has its distances given, and its points are filled with medians."""
    steps = preprocess.model_dump(exclude={"min_overlap"})
    if preprocess.scale == "auto" and metric in ("jaccard", "hamming"):
        steps["scale"] = "none"
    transform, points = fit_transform(table.values, Steps(**steps))
    record, distances = _record(table, preprocess, transform, points.shape[1]), None
    if preprocess.impute == "pairwise" and transform.fill is not None:
        overlap = preprocess.overlap(points.shape[1])
        try:
            distances = pairwise_complete(replace(transform, fill=None).apply(table.values), metric, overlap)
        except DataError as error:
            pair = " and ".join(repr(table.ids[item]) for item in error.items)
            raise InvalidInput(error.code, f"{error}: {pair}. Remove one, or choose another `impute`.") from error
    return Space(points, metric, distances), transform, record


def _record(table: Table, preprocess: Preprocess, transform: Transform, n_features: int) -> Preprocessed:
    steps, repairs, imputed, usable = list[str](), list[str](), 0, len(table.features)

    def repaired(step: str) -> None:
        steps.append(step)
        repairs.append(step)

    if transform.log_floor is not None:
        if raised := int((table.values < transform.log_floor).sum()):
            repaired(f"Raised {counted(raised, 'value')} below 1 to 1, since negative values have no logarithm.")
        steps.append("Took log2(x + 1)." if transform.log_offset else "Took log2.")
    if transform.fill is not None:
        gaps = np.isnan(table.values).sum(axis=0)
        dropped = gaps > 0 if preprocess.impute == "drop" else gaps == len(table.ids)
        if dropped.any():
            names = listing([table.features[feature] for feature in np.flatnonzero(dropped)])
            why = "missing values" if preprocess.impute == "drop" else "no values"
            repaired(f"Left out {counted(dropped.sum(), 'feature that has', 'features that have')} {why}: {names}.")
        usable, gaps = usable - int(dropped.sum()), gaps[~dropped]
        where = f"{counted(gaps.sum(), 'missing value')} in {counted(int(np.count_nonzero(gaps)), 'feature')}"
        if preprocess.impute == "pairwise":
            repaired(
                f"Compared each pair over the features that both have, passing over {where}. Figures, null references "
                "and indices that need coordinates take the feature's median for them."
            )
        elif imputed := int(gaps.sum()):
            nearest = f"the mean of the {preprocess.neighbours} nearest items"
            how = nearest if preprocess.impute == "knn" else f"the feature's {preprocess.impute}"
            repaired(f"Filled {where} with {how}.")
    if transform.kept is not None and len(transform.kept) < usable:
        steps.append(f"Kept the {counted(len(transform.kept), 'feature')} with the largest median absolute deviation.")
    if transform.scale == "zscore":
        steps.append("Z-scored each feature" + (", as their units differ." if preprocess.scale == "auto" else "."))
    elif transform.scale == "center":
        steps.append("Centred each feature.")
    if transform.components is not None:
        share = transform.components.explained.sum()
        steps.append(f"Kept {counted(n_features, 'principal component')}, with {share:.0%} of the variance.")
    return Preprocessed(
        n_features=n_features, scale=cast(Any, transform.scale), imputed=imputed, steps=steps, repairs=repairs
    )
