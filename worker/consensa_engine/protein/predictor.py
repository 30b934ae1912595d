"""A trained contact model: plain arrays, and what they predict for a chain."""

from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Floats, Singles
from consensa_engine.learn.network import Network
from consensa_engine.protein.calibration import calibrated
from consensa_engine.protein.chain import Chain
from consensa_engine.protein.coevolution import effective_rows
from consensa_engine.protein.features import inputs
from consensa_engine.protein.training import predict

LEAST_DEPTH = 12
"""The effective rows from which an alignment's coevolution says more than its profile alone."""


def is_deep(chain: Chain) -> bool:
    """Whether the chain's alignment has enough distinct rows for coevolution."""
    return chain.alignment is not None and effective_rows(chain.alignment) >= LEAST_DEPTH


@dataclass(frozen=True)
class Predictor:
    """The networks by stage and fold, and the curves that turn their log-odds into probabilities."""

    stages: list[list[Network]]
    calibration: Floats


@dataclass(frozen=True)
class ContactPredictors:
    """Two predictors, since a network that has learnt to trust coevolution is lost without it."""

    descriptors: Floats
    from_profile: Predictor
    from_alignment: Predictor | None
    trained_on: dict[str, str]
    """Sequences by name."""
    feature_version: int = 1
    """The weights fit the features of this version alone. New features need a new number, and the old kept."""

    def probabilities(self, chain: Chain) -> tuple[Singles, bool]:
        """One for each of `chain.pairs()`, and whether coevolution was used. The structure is not looked at."""
        deep = self.from_alignment if self.from_alignment and is_deep(chain) else None
        predictor = deep or self.from_profile
        chain_inputs = inputs([chain], self.descriptors, bool(deep), lambda _: None)
        odds = predict(predictor.stages, chain_inputs)
        chances = calibrated(predictor.calibration, odds, chain_inputs.central.pairs.range)
        return chances.astype(np.float32), bool(deep)
