"""Which computations hold a value for every pair of items, and so cannot scale."""

from typing import Any, Literal

from consensa.algorithms import TRAITS, coordinates_are_faster, is_long_and_narrow
from consensa.datasets import Dataset
from consensa.schemas.clustering import ItemsSpec

Route = Literal["exact", "sampled"]

EXACT_UP_TO = 10_000
"""Beyond this many items, an algorithm that needs no matrix takes the sampled route unless told otherwise."""


def needs_matrix(spec: ItemsSpec[Any], algorithm: str, dataset: Dataset) -> bool:
    """Whether clustering by this algorithm holds all the distances, on any but a long and narrow table."""
    traits = TRAITS[algorithm]
    if not _has_coordinates(spec, dataset) or spec.metric not in traits.coordinate_metrics:
        return True
    width = spec.preprocess.width(dataset)
    return traits.small_tables_use_matrix and not coordinates_are_faster(dataset.n_items, width)


def searches_points(spec: ItemsSpec[Any], algorithm: str, linkage: str | None, dataset: Dataset) -> bool:
    """Whether the table is long and narrow, and the algorithm then works on the points without a matrix."""
    traits = TRAITS[algorithm]
    if not traits.searches_narrow_tables or (traits.builds_tree and linkage != "ward"):
        return False
    width = spec.preprocess.width(dataset)
    return _has_coordinates(spec, dataset) and is_long_and_narrow(dataset.n_items, width, spec.metric)


def _has_coordinates(spec: ItemsSpec[Any], dataset: Dataset) -> bool:
    return dataset.type == "table" and not (spec.preprocess.impute == "pairwise" and dataset.facts.n_missing)
