"""What the runners that undersample share: the engine's settings, and a comparison in numbers and in words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from consensa.schemas.balancing import BalancingSpec, StrategyScores
from consensa_analysis.results.numbers import number
from consensa_engine.balance.selection import Sampling
from consensa_engine.learn.scores import mean_and_error

Folds = list[dict[str, float]]
"""Measures by name, for each fold."""

TITLES = {
    "baseline": "20% baseline",
    "random": "random",
    "even": "even",
    "ldld": "LDLD",
    "mdmd": "MDMD",
    "density": "density alone",
    "distance": "distance alone",
}


def sampling_of(spec: BalancingSpec[Any]) -> Sampling:
    """The engine's settings for this spec."""
    return Sampling(spec.ratio, spec.tilt, spec.ks, spec.seed)


def fold_means(folds: Folds) -> dict[str, Any]:
    """Each measure's mean over the folds."""
    return {name: number(mean_and_error([fold[name] for fold in folds])[0]) for name in folds[0]}


def strategy_scores(strategy: str, folds: Folds, random: Folds) -> StrategyScores:
    """A strategy's means over the folds, and its gain over `random` on the same folds."""
    precision, random_precision = (
        np.array([fold["average_precision"] for fold in measured]) for measured in (folds, random)
    )
    gain, error = mean_and_error(precision - random_precision)
    return StrategyScores(
        **fold_means(folds),
        strategy=strategy,
        average_precision_error=number(mean_and_error(precision)[1]),
        gain_over_random=number(gain),
        gain_error=number(error),
    )


def against_random(rows: Sequence[StrategyScores], folds: int) -> str:
    """Which strategies differ from random in paired t-tests over the folds, at a level of 5% for all together."""
    from scipy.special import stdtrit

    critical_t = stdtrit(folds - 1, 1 - 0.025 / (len(rows) - 1))

    def clearly(sign: int) -> str:
        differing = [
            row for row in rows if row.gain_error and sign * (row.gain_over_random or 0) > critical_t * row.gain_error
        ]
        return ", ".join(f"{TITLES[row.strategy]} ({row.gain_over_random:+.3f})" for row in differing)

    random = next(row for row in rows if row.strategy == "random")
    verdicts = [
        f" Clearly {word}: {names}." for word, sign in (("better", 1), ("worse", -1)) if (names := clearly(sign))
    ]
    return (
        f"In cross-validation, random undersampling gave an average precision of {random.average_precision or 0:.3f}."
        + ("".join(verdicts) or " No other strategy differed from it beyond the folds' error.")
    )


def sampling_phrase(spec: BalancingSpec[Any], strategy: str) -> str:
    """Completes "The rows to keep were …"."""
    if strategy == "random":
        return "drawn at random, without replacement"
    drawn = "drawn systematically from each k-means cluster in proportion to its size"
    if strategy == "even":
        return f"{drawn}, evenly over density and distance to the cluster's boundary"
    favoured = {
        "ldld": "low density and low distance to the cluster's boundary (LDLD)",
        "mdmd": "high density and high distance to the cluster's boundary (MDMD)",
        "density": "high density",
        "distance": "high distance to the cluster's boundary",
    }
    return (
        f"{drawn}, with weights between exp(−{spec.tilt:g}) and exp({spec.tilt:g}) that favour "
        f"{favoured[strategy]}, after Saghafi and Saghafi (2025)"
    )
