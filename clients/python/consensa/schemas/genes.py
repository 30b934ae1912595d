"""What the kinds whose items are genes share."""

from consensa.datasets import Dataset, Facts
from consensa.value_warnings import CONSTANT_FEATURES, DUPLICATE_ITEMS, OUTLYING_ITEMS

CHOUDHURY = (
    "Choudhury J, Ashraf FB (2022). An analysis of different distance-linkage methods for clustering gene expression "
    "data and observing pleiotropy: empirical study. JMIR Bioinformatics and Biotechnology 3:e30890."
)
_OF_ONE_SIDE = (CONSTANT_FEATURES, DUPLICATE_ITEMS, OUTLYING_ITEMS)
"""An upload's warnings that a turn makes untrue."""


def is_wide(dataset: Dataset) -> bool:
    """Whether the table has the shape of samples × genes."""
    return _may_be_genes(dataset.n_features, dataset.n_items)


def is_tall(dataset: Dataset) -> bool:
    """Whether the table has the shape of genes × samples."""
    return _may_be_genes(dataset.n_items, dataset.n_features)


def _may_be_genes(count: int, n_samples: int) -> bool:
    return count >= max(2000, 10 * n_samples)


def turned_by_format(dataset: Dataset) -> bool:
    """Whether the file was genes × samples, as GCT is, and its samples became the items without being asked for."""
    return "turned_by_format" in dataset.facts.counts


def with_genes_as_items(dataset: Dataset) -> Dataset:
    """What is known of the dataset, once any turn that its format made is undone."""
    if not turned_by_format(dataset):
        return dataset
    facts = Facts(
        **dataset.facts.model_dump(include={"n_missing", "minimum", "maximum"}),
        empty_items=dataset.facts.empty_features,
        empty_features=dataset.facts.empty_items,
    )
    shape = {"n_items": dataset.n_features, "n_features": dataset.n_items, "items": "rows"}
    names = {"first_ids": dataset.first_features, "first_features": dataset.first_ids}
    warnings = [warning for warning in dataset.warnings if not warning.startswith(_OF_ONE_SIDE)]
    return dataset.model_copy(update={**shape, **names, "facts": facts, "warnings": warnings})
