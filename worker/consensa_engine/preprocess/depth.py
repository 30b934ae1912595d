"""Correcting items for their sequencing depth or loading, each against a frozen reference and no other item."""

from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Flags, Floats
from consensa_engine.numeric.medians import medians
from consensa_engine.numeric.moments import moments
from consensa_engine.numeric.ranks import ranks
from consensa_engine.runtime.threads import in_blocks

_TRIM_RATIOS, _TRIM_LEVELS = 0.3, 0.05
"""The shares that TMM trims from each end, as edgeR does by default."""


@dataclass(frozen=True)
class Depth:
    """Divides each item by its size factor: how much deeper it is than `reference`. Missing values are passed over."""

    method: str
    """`total`, `median_ratio` (Anders and Huber 2010) or `tmm` (Robinson and Oshlack 2010)."""
    reference: Floats
    """A value for each feature: its mean, its geometric mean, or that of the reference item."""

    def size_factors(self, values: Floats) -> Floats:
        """One for each item; 1 where the item has nothing to go by."""
        method = {"total": _by_total, "median_ratio": _by_median_ratio, "tmm": _by_tmm}[self.method]

        def block(start: int, stop: int) -> Floats:
            with np.errstate(all="ignore"):
                return method(values[start:stop], self.reference)

        return one_if_unknown(np.concatenate(in_blocks(block, len(values), 2**17 // values.shape[1])))

    def apply(self, values: Floats) -> Floats:
        """The values at the reference's depth."""
        return values / self.size_factors(values)[:, np.newaxis]


@dataclass(frozen=True)
class Offset:
    """Subtracts from each item its mean or median difference from `reference`: the same correction, on a log scale."""

    reference: Floats
    by_median: bool = False

    def apply(self, values: Floats) -> Floats:
        """The values, with each item's offset taken away."""
        differences = np.ascontiguousarray(values - self.reference)
        if self.by_median:
            offsets = medians(differences.T)
        else:
            known = ~np.isnan(differences)
            offsets = differences.sum(axis=1, where=known) / np.maximum(known.sum(axis=1), 1)
        return np.asarray(values - np.nan_to_num(offsets)[:, np.newaxis])


def fit_depth(values: Floats, method: str) -> Depth:
    """The correction of a table of amounts, (items, features).

    Examples
    --------
    >>> counts = np.array([[10.0, 20, 30], [40, 80, 120]])
    >>> fit_depth(counts, "median_ratio").size_factors(counts).round(6)
    array([0.5, 2. ])
    """
    if method == "median_ratio":
        usable = always_positive(values)
        reference = np.zeros(values.shape[1])
        reference[usable] = np.exp(moments(np.log(values[:, usable]))[0])
        return Depth(method, reference)
    if method == "tmm":
        return Depth(method, np.nan_to_num(values[_typical_item(np.nan_to_num(values))]))
    return Depth(method, np.maximum(moments(values)[0], 0))


def one_if_unknown(factors: Floats) -> Floats:
    """The size factors, with 1 for an item that had nothing to go by."""
    return np.where(np.isfinite(factors) & (factors > 0), factors, 1)


def always_positive(values: Floats) -> Flags:
    """The features that are above 0 wherever they are known. The median of ratios is taken over these."""
    return np.asarray(np.fmin.reduce(values) > 0)


def _by_total(values: Floats, reference: Floats) -> Floats:
    known = ~np.isnan(values)
    return np.asarray(np.fmax(values, 0).sum(axis=1) / (known * reference).sum(axis=1))


def _by_median_ratio(values: Floats, reference: Floats) -> Floats:
    usable = reference > 0
    if not usable.any():
        return np.ones(len(values))
    logs = np.log(values[:, usable] / reference[usable])
    logs[np.isinf(logs)] = np.nan
    return np.exp(medians(logs.T))


def _typical_item(values: Floats) -> int:
    """The one whose upper quartile, as a share of its total, is nearest the mean, as in edgeR."""
    values = values[:, values.any(axis=0)]
    quartiles = np.quantile(values, 0.75, axis=1) / np.maximum(values.sum(axis=1), 1e-300)
    if np.median(quartiles) < 1e-20:
        return int(np.sqrt(values).sum(axis=1).argmax())
    return int(np.abs(quartiles - quartiles.mean()).argmin())


def _by_tmm(values: Floats, reference: Floats) -> Floats:
    return np.array([_trimmed_mean_ratio(row, reference) for row in values])


def _trimmed_mean_ratio(counts: Floats, reference: Floats) -> float:
    """The mean of the log ratios, weighted by their precision, without the extreme ratios and levels."""
    total, reference_total = np.nansum(counts), reference[~np.isnan(counts)].sum()
    both = (counts > 0) & (reference > 0)
    counts, reference = counts[both], reference[both]
    shares, reference_shares = counts / total, reference / reference_total
    log_ratios, levels = np.log2(shares / reference_shares), np.log2(shares) + np.log2(reference_shares)
    kept = np.ones(len(counts), np.bool_)
    for statistic, trim in ((log_ratios, _TRIM_RATIOS), (levels, _TRIM_LEVELS)):
        rank, cut = ranks(statistic), np.floor(len(counts) * trim)
        kept &= (rank >= cut + 1) & (rank <= len(counts) - cut)
    weights = 1 / ((1 - shares) / counts + (1 - reference_shares) / reference)[kept]
    mean = np.nan_to_num((weights * log_ratios[kept]).sum() / weights.sum())
    return float(2**mean * total / reference_total)
