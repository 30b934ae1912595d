"""Fitting one of a model's two predictors, and cross-validating the strategies on its chains."""

from dataclasses import dataclass, replace

import numpy as np

from consensa.kinds.contact_model import PAPER_SPECIFICITY, Band, CallsAtThreshold, Compared, ContactModel, Validation
from consensa.schemas.proteins import Evidence
from consensa_analysis.jobs.context import Context
from consensa_analysis.results.balancing import Folds, fold_means, sampling_of, strategy_scores
from consensa_analysis.results.contacts import by_range
from consensa_analysis.results.numbers import number
from consensa_engine.arrays import Floats, Ints, Singles
from consensa_engine.learn.scores import Curve, mean_and_error
from consensa_engine.protein.assessment import reliability, top_precision
from consensa_engine.protein.calibration import calibrate, calibrated
from consensa_engine.protein.chain import Chain
from consensa_engine.protein.families import family_folds
from consensa_engine.protein.features import Inputs
from consensa_engine.protein.predictor import Predictor
from consensa_engine.protein.training import Recipe, cross_fit, training_rows

MODEL_FOLDS = 5
"""A stage of the model is the mean of this many networks, each trained without some families."""


@dataclass(frozen=True)
class Fitted:
    """A predictor, and how it did on held-out families."""

    predictor: Predictor
    validation: Validation | None
    precision: dict[str, Floats]
    """By chain, held out; empty without `validation`."""


@dataclass(frozen=True)
class Training:
    """The chains that one predictor learns from, with their features."""

    spec: ContactModel
    context: Context
    evidence: Evidence
    chains: list[Chain]
    families: Ints
    inputs: Inputs

    @property
    def recipe(self) -> Recipe:
        return Recipe(self.spec.trainer, self.spec.hidden, self.spec.epochs, self.spec.stages, self.spec.seed)

    def fit(self, until: float) -> Fitted:
        """Train and calibrate, as a stage that takes the job's progress to `until`."""
        spec, pairs = self.spec, self.inputs.central.pairs
        folds = family_folds(self.families, MODEL_FOLDS, spec.seed)
        n_folds = int(folds.max()) + 1
        with self.context.stage(f"Training on {self.evidence}s", until, n_folds * spec.stages) as advance:
            rows = training_rows(self.inputs, folds, [spec.strategy], sampling_of(spec))[spec.strategy]
            stages, odds = cross_fit(self.inputs, folds, rows, self.recipe, advance)
            predictor = Predictor(stages, calibrate(odds, pairs.contacts, pairs.range))
            if n_folds == 1:
                return Fitted(predictor, None, {})
            chances = calibrated(predictor.calibration, odds, pairs.range)
            known = pairs.contacts >= 0
            curve = Curve.of(chances[known], pairs.contacts[known] == 1)
            precision = self._top_precision(odds)
        validation = Validation(
            evidence=self.evidence,
            n_chains=len(self.chains),
            folds=n_folds,
            top_precision=by_range(precision),
            long_range_error=number(mean_and_error(precision[:, -1])[1]),
            average_precision=number(curve.average_precision),
            sensitivity_at_93=number(curve.sensitivity_at(PAPER_SPECIFICITY)),
            reliability=[Band(pairs=n, predicted=p, observed=o) for n, p, o in reliability(chances, pairs.contacts)],
        )
        names = [chain.name for chain in self.chains]
        return Fitted(predictor, validation, dict(zip(names, precision, strict=True)))

    def compare(self, until: float) -> tuple[int, list[Compared]]:
        """The number of folds, and each strategy at each size of the hidden layer."""
        spec, compared = self.spec, []
        folds = family_folds(self.families, spec.folds, spec.seed)
        n_folds = int(folds.max()) + 1
        strategies = spec.compared_strategies
        networks = n_folds * spec.stages * len(strategies) * len(spec.compared_sizes)
        with self.context.stage("Comparing strategies", until, networks) as advance:
            rows = training_rows(self.inputs, folds, strategies, sampling_of(spec))
            for hidden in spec.compared_sizes:
                recipe = replace(self.recipe, hidden=hidden)
                odds = {name: cross_fit(self.inputs, folds, rows[name], recipe, advance)[1] for name in strategies}
                random = list(map(Curve.measures, self._curves(odds["random"], folds)))
                compared += [self._compared(name, hidden, rows[name], odds[name], folds, random) for name in strategies]
        return n_folds, compared

    def _compared(
        self, strategy: str, hidden: int, rows: list[Ints], odds: Singles, folds: Ints, random: Folds
    ) -> Compared:
        curves = self._curves(odds, folds)
        contacts = self.inputs.central.pairs.contacts
        n_contacts = sum(np.count_nonzero(contacts[kept]) for kept in rows)
        return Compared(
            **strategy_scores(strategy, list(map(Curve.measures, curves)), random).model_dump(),
            hidden=hidden,
            ratio=sum(map(len, rows)) / n_contacts - 1,
            top_precision=by_range(self._top_precision(odds)),
            sensitivity_at_93=number(mean_and_error([curve.sensitivity_at(PAPER_SPECIFICITY) for curve in curves])[0]),
            by_threshold=[
                CallsAtThreshold(threshold=cut, **fold_means([curve.at(np.log(cut / (1 - cut))) for curve in curves]))
                for cut in sorted(set(self.spec.thresholds))
            ],
        )

    def _curves(self, odds: Singles, folds: Ints) -> list[Curve]:
        pairs = self.inputs.central.pairs
        known = pairs.contacts >= 0
        by_fold = (np.flatnonzero((folds == fold)[pairs.chain] & known) for fold in range(folds.max() + 1))
        return [Curve.of(odds[held_out], pairs.contacts[held_out] == 1) for held_out in by_fold]

    def _top_precision(self, odds: Singles) -> Floats:
        pairs = self.inputs.central.pairs
        return np.array([top_precision(chain, odds[pairs.of(place)]) for place, chain in enumerate(self.chains)])
