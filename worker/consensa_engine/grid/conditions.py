"""A gene's expression across conditions: a common scale, four summaries, and a tree."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.cluster.hierarchical import build_tree, build_trees
from consensa_engine.distances.matrix import Distances
from consensa_engine.numeric.medians import medians
from consensa_engine.numeric.moments import z_scores
from consensa_engine.numeric.ranks import ranks

SUMMARIES = ("mean", "median", "sd", "variance")
FEWEST_REFERENCE_GENES = 100
_ORDERS = {"manhattan": 1, "euclidean": 2, "chebyshev": np.inf}


def comparable(values: Floats, shared: Ints, scale: str) -> Floats:
    """Put each sample of one condition on the common scale.

    The shared genes are the reference, so a platform's other genes do not shift them; under 100 of them are
    too few for that, and all genes are.

    Parameters
    ----------
    values
        (genes, samples). NaN stays NaN.
    shared
        The rows of the genes that every condition has.
    scale
        `none`, `zscore`, or `quantile`, which is Φ⁻¹((rank − ½) / genes) with mean ranks for ties.

    Returns
    -------
    Floats
        (shared genes, samples).
    """
    if scale == "none":
        return values[shared]
    enough = len(shared) >= FEWEST_REFERENCE_GENES
    reference = values[shared] if enough else values
    scaled = _normal_scores(reference) if scale == "quantile" else z_scores(reference)
    return scaled if enough else scaled[shared]


def _normal_scores(values: Floats) -> Floats:
    """Ranks are multiples of a half, so samples with equally many values share one table of scores."""
    from scipy.special import ndtri

    samples = np.array(values.T, order="C")
    missing = np.isnan(samples)
    samples[missing] = np.inf
    counts = len(values) - missing.sum(axis=1)
    scores = ranks(samples)
    for count in np.unique(counts[counts > 0]):
        table = ndtri(np.arange(-1, 2 * count) / (2 * count))
        scores[counts == count] = table.take((2 * scores[counts == count]).astype(np.int64), mode="clip")
    scores[missing] = np.nan
    return scores.T


def summarise(values: Floats) -> Floats:
    """(genes, 4): the `SUMMARIES`, with divisor n − 1, over each row's two or more known values."""
    mean, var = (np.nanmean, np.nanvar) if np.isnan(values).any() else (np.mean, np.var)
    variance = var(values, axis=1, ddof=1)
    return np.column_stack([mean(values, axis=1), medians(values.T), np.sqrt(variance), variance])


@dataclass(frozen=True)
class Contrasts:
    """An entry for each gene."""

    difference: Floats
    """The largest gap between two conditions, in mean or in SD. Both are in the unit of the values."""
    explained: Floats
    """η², the share of the variance over all samples that lies between conditions. NaN for a constant gene."""


def contrasts(summaries: Floats, counts: Ints) -> Contrasts:
    """How much each gene differs between the conditions.

    Parameters
    ----------
    summaries
        (genes, conditions, 4), from `summarise`.
    counts
        (genes, conditions): the values behind each summary.

    Returns
    -------
    Contrasts
    """
    means = summaries[:, :, 0]
    grand_mean = np.average(means, axis=1, weights=counts, keepdims=True)
    between = (counts * np.square(means - grand_mean)).sum(axis=1)
    total = between + ((counts - 1) * summaries[:, :, 3]).sum(axis=1)
    varies = total > 1e-24 * np.square(means).sum(axis=1)
    means_and_sds = summaries[:, :, [0, 2]]
    return Contrasts(np.ptp(means_and_sds, axis=1).max(axis=1), between / np.where(varies, total, np.nan))


def condition_trees(summaries: Floats, metric: str, linkage: str) -> Floats:
    """Each gene's tree of the conditions, (genes, conditions − 1, 4), from (genes, conditions, 4) summaries."""
    return np.concatenate([build_trees(block, linkage) for block in _distances(summaries, metric)])


def overall_tree(summaries: Floats, metric: str, linkage: str) -> Floats:
    """The tree of the conditions' distances, averaged over the genes."""
    total = np.sum([block.sum(axis=0) for block in _distances(summaries, metric)], axis=0)
    return build_tree(Distances.of(total / len(summaries)), linkage)


def _distances(summaries: Floats, metric: str) -> Iterator[Floats]:
    """(some genes, conditions, conditions), until all genes are done."""
    step = 1 + 2**16 // summaries.shape[1] ** 2
    for start in range(0, len(summaries), step):
        block = np.ascontiguousarray(np.moveaxis(summaries[start : start + step], 2, 0))
        yield np.linalg.norm(block[..., np.newaxis] - block[:, :, np.newaxis], _ORDERS[metric], axis=0)
