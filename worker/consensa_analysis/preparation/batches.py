"""Reading the items' batches, and saying what their correction did."""

from dataclasses import replace

import numpy as np

from consensa.errors import InvalidInput
from consensa.preprocess import BatchCorrection
from consensa.schemas.study import no_batch_column
from consensa.wording import counted, listing
from consensa_analysis.annotations.columns import Classes, as_classes, interpret
from consensa_analysis.annotations.join import Cells
from consensa_analysis.data.table import Table
from consensa_analysis.preparation.frozen_sparse import before_pca
from consensa_engine.arrays import Floats, Ints
from consensa_engine.numeric.between import share_between
from consensa_engine.preprocess.transform import Transform
from consensa_engine.sparse.features import Features
from consensa_engine.statistics.association import compare_classes

_LEVEL, _PARTLY, _WHOLLY = 0.01, 0.3, 0.9
"""A p-value, and two values of Cramér's V."""


def read_batches(column: str, ids: list[str], columns: dict[str, Cells]) -> list[str]:
    """Each item's batch. Every item needs one, and every batch two items."""
    if column not in columns:
        raise no_batch_column(column, list(columns))
    classes = as_classes(columns[column])
    if lacking := [ids[item] for item in np.flatnonzero(classes.codes < 0)]:
        raise InvalidInput(
            "missing_batch",
            f"{column!r} gives no batch for {counted(len(lacking), 'item')}: {listing(lacking)}. "
            "Fill it in, or leave those items out.",
            ids=lacking,
        )
    if len(alone := np.flatnonzero(np.bincount(classes.codes)[classes.codes] == 1)):
        batches, items = [classes.levels[code] for code in classes.codes[alone]], [ids[item] for item in alone]
        subject = f"batch {listing(batches)} has" if len(batches) == 1 else f"batches {listing(batches)} each have"
        raise InvalidInput(
            "batch_of_one",
            f"In {column!r}, the {subject} only one item ({listing(items)}), so the batch's effect cannot be told "
            "from the item's own values. Merge it with another batch, or leave the item out.",
            ids=items,
        )
    return [classes.levels[code] for code in classes.codes]


def follows_batches(cramers_v: float, p_value: float) -> bool:
    """Whether classes or clusters go with the batches. A few items can be split wholly without reaching any level."""
    return cramers_v >= (_PARTLY if p_value < _LEVEL else _WHOLLY)


def uncorrected(table: Table, transform: Transform) -> Floats | Features:
    """The features that were used, as they would be with the batch effect left in."""
    return before_pca(table, replace(transform, combat=None))


def correction_of(
    column: str, table: Table, transform: Transform, corrected: Floats | Features, columns: dict[str, Cells]
) -> BatchCorrection:
    """`corrected` are the features that were used. `columns` are all that describe the items."""
    combat = transform.combat
    assert combat
    confounded = {}
    for name, cells in columns.items():
        if name != column and isinstance(known := interpret(name, cells), Classes):
            test = compare_classes(combat.batches, known.codes, np.random.default_rng(0))
            if test and follows_batches(test.effect_size, test.p_value):
                confounded[name] = float(test.effect_size)
    return BatchCorrection(
        column=column,
        sizes=dict(zip(combat.names, np.bincount(combat.batches).tolist(), strict=True)),
        variance_before=_share_between(uncorrected(table, transform), combat.batches),
        variance_after=_share_between(corrected, combat.batches),
        confounded=confounded,
    )


def _share_between(features: Floats | Features, batches: Ints) -> float:
    return features.share_between(batches) if isinstance(features, Features) else share_between(features, batches)


def batch_warnings(correction: BatchCorrection | None) -> list[str]:
    if correction is None:
        return []
    if len(correction.sizes) == 1:
        return [f"All the items are of one batch in {correction.column!r}, so there was no batch effect to remove."]
    return [
        f"The batches ({correction.column!r}) are confounded with {name!r} (Cramér's V {strength:.2f}). Removing them "
        f"also removes {'the' if strength >= _WHOLLY else 'part of the'} differences between those classes."
        for name, strength in correction.confounded.items()
    ]
