"""The distances between items that NMF factorises unlogged."""

from collections.abc import Callable
from dataclasses import replace

from consensa.preprocess import Preprocess
from consensa_analysis.preparation.tables import Prepared
from consensa_engine.preprocess.recognise import AMOUNTS
from consensa_engine.space import Space

_MOST_ITEMS = 5000
"""More items than this keep their own distances, so that no matrix of them is held."""


def compared_as_usual(prepared: Prepared, steps: Preprocess, prepare: Callable[[Preprocess], Prepared]) -> Prepared:
    """Among unlogged amounts the few largest features make the whole distance, and so would decide k and the outliers.

    So NMF keeps its values, while silhouettes and the verdict go by the table as any other algorithm would have it.
    """
    if not steps.auto or steps.log2 is not None or prepared.measurement not in AMOUNTS:
        return prepared
    logged, space = prepare(steps.model_copy(update={"reduce": True})), prepared.space
    if len(space) <= _MOST_ITEMS:
        space = Space(space.points, space.metric, logged.space.distances)
    return replace(prepared, space=space, logged=replace(logged, before_pca=logged.before_pca or logged.space))
