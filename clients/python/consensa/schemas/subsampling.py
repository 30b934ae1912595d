"""The size of a subsample, and the k that fit in it."""

import math

from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.schemas.clustering import check_k, default_ks


def share(count: int, fraction: float) -> int:
    """floor(count × fraction), in which 100 × 0.29 is 29 although the float falls just short."""
    return math.floor(round(count * fraction, 9))


def subsample_ks(dataset: Dataset, given: list[int], item_fraction: float, most: int) -> list[int]:
    """The k given, checked; or else 2 to `most`, as far as the items allow."""
    drawn = share(dataset.n_items, item_fraction)
    ks = given or default_ks(dataset, min(most, drawn - 1))
    if ks[-1] > drawn:
        raise InvalidInput(
            "k_too_large",
            f"`k` = {ks[-1]} is larger than the subsample, which holds {drawn:,} of the "
            f"{dataset.n_items:,} items. Lower `k` or raise `item_fraction`.",
        )
    check_k(dataset, ks)
    return ks
