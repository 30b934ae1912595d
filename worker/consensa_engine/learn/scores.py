"""How well scores separate two classes. A measure that is undefined is NaN."""

from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Array, Flags, Floats


@dataclass(frozen=True)
class Curve:
    """The true and false positives that score at least each distinct score, from the highest down."""

    cuts: Array
    true: Floats
    false: Floats

    @classmethod
    def of(cls, scores: Array, positive: Flags) -> "Curve":
        """Tied scores count together. The first cut lies above every score."""
        order = np.argsort(-scores)
        ordered = np.concatenate([[np.inf], scores[order]])
        ends = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], True))
        true = np.concatenate([[0.0], np.cumsum(positive[order])])[ends]
        return cls(ordered[ends], true, ends - true)

    @property
    def average_precision(self) -> float:
        """The mean of the precision at each positive, without interpolation."""
        return _share(np.diff(self.true) @ (self.true[1:] / (self.true + self.false)[1:]), self.true[-1])

    def sensitivity_at(self, specificity: float) -> float:
        """The best sensitivity of a cut with at least this specificity."""
        return _share(self.true[self.false <= (1 - specificity) * self.false[-1] + 1e-9][-1], self.true[-1])

    def at(self, cut: float) -> dict[str, float]:
        """The measures of calling positive what scores at least `cut`. MCC is 0 if all calls are alike."""
        place = np.count_nonzero(self.cuts >= cut) - 1
        true_positives, false_positives = self.true[place], self.false[place]
        false_negatives = self.true[-1] - true_positives
        true_negatives = self.false[-1] - false_positives
        called_positive = true_positives + false_positives
        called_negative = true_negatives + false_negatives
        positives = true_positives + false_negatives
        negatives = true_negatives + false_positives
        margins = called_positive * positives * negatives * called_negative
        determinant = true_positives * true_negatives - false_positives * false_negatives
        return {
            "accuracy": _share(true_positives + true_negatives, self.true[-1] + self.false[-1]),
            "sensitivity": _share(true_positives, positives),
            "specificity": _share(true_negatives, negatives),
            "precision": _share(true_positives, called_positive),
            "f1": _share(2 * true_positives, 2 * true_positives + false_positives + false_negatives),
            "mcc": float(determinant / np.sqrt(margins)) if margins else 0.0,
        }

    def measures(self) -> dict[str, float]:
        """For scores that are log-odds: the measures at even odds, and average precision."""
        return {**self.at(0), "average_precision": self.average_precision}


def _share(part: float | Floats, whole: float) -> float:
    return float(part / whole) if whole else np.nan


def mean_and_error(values: Array | list[float]) -> tuple[float, float]:
    """The mean over folds and its standard error, leaving out NaN."""
    known = np.asarray(values)[np.isfinite(values)]
    error = float(known.std(ddof=1) / np.sqrt(len(known))) if len(known) > 1 else np.nan
    return _share(known.sum(), len(known)), error
