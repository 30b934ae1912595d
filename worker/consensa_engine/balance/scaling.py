"""A table's rows as z-scores, a block at a time, so that a table of gigabytes is never copied."""

import numpy as np

from consensa_engine.arrays import Floats, Ints, Singles
from consensa_engine.learn.network import FeatureRows
from consensa_engine.numeric.moments import moments
from consensa_engine.runtime.jit import kernel


def z_scorer(values: Floats, ignored: int | None = None) -> FeatureRows:
    """A function that gives any rows of the table as z-scores.

    Parameters
    ----------
    values
        (rows, columns). A missing value scores 0, as does all of a constant column.
    ignored
        A column that scores 0 too, such as the one with the classes.

    Returns
    -------
    FeatureRows
    """
    centre, spread = moments(values)
    factor = 1 / np.where(spread > 0, spread, np.inf)
    if ignored is not None:
        factor[ignored] = 0
    return lambda rows: _scaled(values, rows, centre, factor)


@kernel
def _scaled(values: Floats, rows: Ints, centre: Floats, factor: Floats) -> Singles:
    out = np.empty((len(rows), len(centre)), np.float32)
    for place in range(len(rows)):
        row = values[rows[place]]
        for column in range(len(centre)):
            score = (row[column] - centre[column]) * factor[column]
            out[place, column] = score if score == score else 0.0
    return out
