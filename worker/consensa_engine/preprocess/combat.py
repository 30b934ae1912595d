"""ComBat (Johnson, Li and Rabinovic 2007): a shift and a scale for each batch and feature, by empirical Bayes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from consensa_engine.arrays import Floats, Ints
from consensa_engine.numeric.moments import moments

_TOLERANCE, _MOST_ROUNDS = 1e-8, 1000


@dataclass(frozen=True)
class ComBat:
    """A fitted correction, together with the batches of the items that it is to be applied to."""

    names: list[str]
    shifts: Floats
    scales: Floats
    """Both are (batches, features). A value becomes value × scale + shift."""
    batches: Ints
    """Each item's position in `names`. An item with -1 is left as it is."""
    floor: float | None = None
    """Corrected values below it are raised to it."""

    def for_items(self, batches: Sequence[str | None]) -> "ComBat":
        """The same correction, for other items. Those of no known batch are left as they are."""
        positions: dict[str | None, int] = {name: position for position, name in enumerate(self.names)}
        return replace(self, batches=np.array([positions.get(name, -1) for name in batches], np.int64))

    def part(self, items: Ints, features: Ints | slice) -> "ComBat":
        """The same correction, for a part of the table."""
        shifts, scales = self.shifts[:, features], self.scales[:, features]
        return replace(
            self, shifts=np.ascontiguousarray(shifts), scales=np.ascontiguousarray(scales), batches=self.batches[items]
        )

    def apply(self, values: Floats) -> Floats:
        """A corrected copy of (items, features)."""
        assert len(values) == len(self.batches), "`for_items` gives the correction for other items"
        corrected = values.copy()
        for row, batch in zip(corrected, self.batches.tolist(), strict=True):
            if batch >= 0:
                row *= self.scales[batch]
                row += self.shifts[batch]
        return corrected if self.floor is None else np.maximum(corrected, self.floor, out=corrected)


def fit_combat(values: Floats, batches: Sequence[str]) -> ComBat:
    """Fit the parametric ComBat without covariates, as R's `sva::ComBat` does.

    A feature that does not vary within some batch has no scale there. sva leaves such a feature as it is, batch
    effect and all; here each batch is moved to its overall mean.

    Parameters
    ----------
    values
        (items, features), with NaN for a missing value.
    batches
        Each item's batch. Every batch has at least two items.

    Returns
    -------
    ComBat

    Examples
    --------
    >>> values = np.random.default_rng(0).normal(size=(40, 50))
    >>> values[20:] += 5
    >>> corrected = fit_combat(values, ["a"] * 20 + ["b"] * 20).apply(values)
    >>> bool(abs(corrected[20:].mean() - corrected[:20].mean()) < 0.1)
    True
    """

    def moments_of(items: Ints) -> Floats:
        members = values[items]
        return np.stack([len(members) - np.isnan(members).sum(axis=0), *moments(members)])

    return combat_of_moments(moments_of, batches)[0]


def combat_of_moments(moments_of: Callable[[Ints], Floats], batches: Sequence[str]) -> tuple[ComBat, Floats]:
    """`fit_combat` for a table that is known by its moments; and those of each batch, (3, batches, features).

    `moments_of(items)` is (3, features): the count of those items' values, their mean and their standard deviation.
    """
    names = sorted(set(batches), key=lambda name: (len(name), name))  # Run 2 comes before run 10.
    unfitted = ComBat(names, np.empty(0), np.empty(0), np.empty(0, np.int64)).for_items(batches)
    by_batch = np.stack([moments_of(np.flatnonzero(unfitted.batches == batch)) for batch in range(len(names))], axis=1)
    counts, means, deviations = by_batch
    weights = np.bincount(unfitted.batches)[:, np.newaxis] * (counts > 0)
    overall = (weights * means).sum(axis=0) / np.maximum(weights.sum(axis=0), 1)
    shifts, scales = np.where(counts > 0, overall - means, 0), np.ones(means.shape)

    varies = (deviations > 0).all(axis=0)
    if len(names) > 1 and varies.sum() > 1:
        counts, means, deviations, overall = counts[:, varies], means[:, varies], deviations[:, varies], overall[varies]
        has_gaps = bool((counts.sum(axis=0) < len(batches)).any())  # sva then divides by n − 1.
        pooled = np.hypot.reduce(deviations * np.sqrt(counts / (counts.sum(axis=0) - has_gaps)))
        locations, variances = _posterior(counts, (means - overall) / pooled, np.square(deviations / pooled))
        factors = 1 / np.sqrt(variances)
        scales[:, varies] = factors
        shifts[:, varies] = overall - (overall + locations * pooled) * factors
    return replace(unfitted, shifts=shifts, scales=scales), by_batch


def _posterior(counts: Floats, means: Floats, mean_squares: Floats) -> tuple[Floats, Floats]:
    """Each batch's standardised location and variance, drawn towards those of its other features.

    All arrays are (batches, features). The priors, normal and inverse gamma, are fitted by their moments.
    """
    variances = mean_squares * counts / (counts - 1)
    prior_mean, prior_variance = means.mean(axis=1, keepdims=True), means.var(axis=1, ddof=1, keepdims=True)
    typical = variances.mean(axis=1, keepdims=True)
    spread = np.maximum(variances.var(axis=1, ddof=1, keepdims=True), 1e-12 * typical**2)
    shape, rate = 2 + typical**2 / spread, typical + typical**3 / spread
    for _ in range(_MOST_ROUNDS):
        locations = (prior_variance * counts * means + variances * prior_mean) / (prior_variance * counts + variances)
        squares = counts * (mean_squares + np.square(means - locations))
        previous, variances = variances, (squares / 2 + rate) / (counts / 2 + shape - 1)
        if np.abs(variances / previous - 1).max() < _TOLERANCE:
            break
    return locations, variances
