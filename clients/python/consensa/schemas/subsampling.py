"""The k that fit in a subsample."""

from consensa.algorithms import subsample_size
from consensa.datasets import Dataset
from consensa.errors import InvalidInput
from consensa.schemas.clustering import check_k, default_ks


def subsample_ks(dataset: Dataset, given: list[int], item_fraction: float, most: int) -> list[int]:
    """The k given, checked; or else 2 to `most`, as far as the items allow."""
    drawn = subsample_size(dataset.n_items, item_fraction)
    ks = given or default_ks(dataset, min(most, drawn - 1))
    if ks[-1] > drawn:
        raise InvalidInput(
            "k_too_large",
            f"`k` = {ks[-1]} is larger than the subsample, which holds {drawn:,} of the "
            f"{dataset.n_items:,} items. Lower `k` or raise `item_fraction`.",
        )
    check_k(dataset, ks)
    return ks
