"""Carrying a consensus to the items that took no part in it: outliers, and those beyond the landmarks."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from consensa_engine.arrays import Array, Flags, Ints
from consensa_engine.consensus.summary import ConsensusSummary
from consensa_engine.distances.blocks import between
from consensa_engine.numeric.spacing import spread_over
from consensa_engine.runtime.threads import in_blocks
from consensa_engine.space import Space

_BLOCK = 1024
_ANCHORS = 2000
"""About the most items of a consensus that others are compared with."""


def carry(space: Space, cuts: Sequence[ConsensusSummary], analysed: Ints, outliers: Flags) -> list[ConsensusSummary]:
    """The cuts of the `analysed` items, with a label and an item consensus for every item of the space.

    An item takes both from its nearest analysed item. An outlier takes the label alone, and has no consensus.
    """
    if len(analysed) == len(space):
        return list(cuts)
    sources = np.full(len(space), -1)
    sources[analysed] = np.arange(len(analysed))
    anchors = spread_over(len(analysed), _ANCHORS)
    sources[sources < 0] = anchors[nearest_anchors(space, np.flatnonzero(sources < 0), analysed[anchors])]
    return [
        replace(
            cut,
            labels=cut.labels[sources],
            item_consensus=np.where(outliers, np.nan, cut.item_consensus[sources]),
            sample=analysed if cut.sample is None else analysed[cut.sample],
        )
        for cut in cuts
    ]


def nearest_anchors(space: Space, items: Ints, anchors: Ints) -> Ints:
    """For each of `items`, the position in `anchors` of the nearest."""
    return by_distances(space, items, anchors, lambda distances: distances.argmin(axis=1))


def by_distances(space: Space, items: Ints, anchors: Ints, reduce: Callable[[Array], Array]) -> Array:
    """`reduce` of the distances (items, anchors), a block of items at a time."""
    return np.concatenate(
        in_blocks(lambda start, stop: reduce(between(space, items[start:stop], anchors)), len(items), _BLOCK)
    )
