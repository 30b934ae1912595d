"""Wording that the summaries and methods paragraphs share."""

from collections.abc import Sequence

from consensa.algorithms import TRAITS
from consensa.datasets import Dataset
from consensa.schemas.validity import GapChoice
from consensa.wording import counted, shape_phrase

_METRICS = {
    "pearson": "1 − Pearson correlation",
    "spearman": "1 − Spearman correlation",
    None: "the uploaded distances",
}
INDICES = (
    "Silhouettes (Rousseeuw 1987) and the Dunn index (Dunn 1974) are in the clustering's own metric; the indices of "
    "Caliński and Harabasz (1974) and Davies and Bouldin (1979), and inertia, are Euclidean."
)


def metric_phrase(metric: str | None) -> str:
    """Such as `Euclidean distance`. None stands for uploaded distances."""
    return _METRICS.get(metric) or f"{str(metric).capitalize()} distance"


def algorithm_phrase(algorithm: str, linkage: str, metric: str | None) -> str:
    """Such as `hierarchical clustering with average linkage on Euclidean distance`."""
    name = "k-medians" if (algorithm, metric) == ("kmeans", "manhattan") else TRAITS[algorithm].title
    if TRAITS[algorithm].builds_tree:
        variant = (
            "Ward's linkage (squaring the distances, as R's ward.D2)" if linkage == "ward" else f"{linkage} linkage"
        )
        name = f"{name} with {variant}"
    return name if TRAITS[algorithm].factorises else f"{name} on {metric_phrase(metric)}"


def sizes_phrase(sizes: Sequence[int]) -> str:
    """Such as `3 clusters of 64, 58 and 56 items`."""
    if len(sizes) > 1 and min(sizes) == max(sizes):
        return f"{len(sizes):,} clusters of {counted(sizes[0], 'item')} each"
    if len(sizes) > 10:
        return f"{len(sizes):,} clusters of {min(sizes):,} to {max(sizes):,} items"
    listed = in_prose([f"{size:,}" for size in sizes])
    return f"{counted(len(sizes), 'cluster')} of {listed} items"


def in_prose(names: Sequence[str], most: int = 10) -> str:
    """Such as `a, b and c`, or `a, b and 3 more`."""
    *others, last = [*names[:most], f"{len(names) - most:,} more"] if len(names) > most else names
    return f"{', '.join(others)} and {last}" if others else last


def p_phrase(p_value: float) -> str:
    """Such as `p = 0.031`, or `p < 0.0001`."""
    return "p < 0.0001" if p_value < 1e-4 else f"p = {p_value:.2g}"


def ks_phrase(ks: Sequence[int]) -> str:
    """Such as `k = 2 to 10`, or `k = 2, 4, 8`."""
    consecutive = len(ks) > 2 and ks[-1] - ks[0] == len(ks) - 1
    return f"k = {ks[0]} to {ks[-1]}" if consecutive else f"k = {', '.join(map(str, ks))}"


def gap_sentence(gap: GapChoice | None) -> list[str]:
    """A line of the summary, if the gap statistic chose a k."""
    if gap is None or gap.largest is None:
        return []
    return [
        f"The gap statistic gives k = {gap.one_standard_error} by one standard error, and {gap.largest} by its maximum."
    ]


def gap_method(references: int) -> str:
    return (
        f"The gap statistic (Tibshirani et al. 2001) compared the sums of squares with those of {references:,} "
        "references, uniform in the box of the principal axes."
    )


def table_phrase(dataset: Dataset) -> str:
    return f"{shape_phrase(dataset.n_items, dataset.items, dataset.n_features)} from {dataset.filename}"


def first_few(values: Sequence[object], most: int, separator: str = ", ") -> str:
    """For a cell of a table, such as `64, 58, …`."""
    return separator.join(map(str, [*values[:most], "…"] if len(values) > most else values))
