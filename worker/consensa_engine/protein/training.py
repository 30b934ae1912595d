"""Training networks in stages, each fold of families held out in turn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from consensa_engine.arrays import Ints, Singles
from consensa_engine.balance.selection import Balancer, Sampling
from consensa_engine.errors import DataError
from consensa_engine.learn import adam, levenberg
from consensa_engine.learn.network import Network, log_odds
from consensa_engine.protein.features import Inputs, with_neighbours
from consensa_engine.protein.windows import Features
from consensa_engine.runtime.threads import parallel_map

_TRAINERS = {"adam": adam.train, "levenberg-marquardt": levenberg.train}
_BASELINE_KEEPS = 0.8


@dataclass(frozen=True)
class Recipe:
    """How the networks are trained."""

    trainer: str
    hidden: int
    epochs: int
    stages: int
    seed: int


def training_rows(inputs: Inputs, folds: Ints, strategies: Sequence[str], sampling: Sampling) -> dict[str, list[Ints]]:
    """By strategy and fold, the pairs to train on: all contacts outside the fold, and some of the non-contacts.

    `folds` has each chain's fold. A single fold holds nothing out. `baseline` drops 20% of the non-contacts.
    """
    pairs = inputs.central.pairs
    n_folds = folds.max() + 1

    def one_fold(fold: int) -> list[Ints]:
        trains = (folds != fold) | (n_folds == 1)
        rows = np.flatnonzero((pairs.contacts >= 0) & trains[pairs.chain])
        n_non_contacts, n_contacts = np.bincount(pairs.contacts[rows], minlength=2)
        if not n_contacts or not n_non_contacts:
            raise DataError("too_few_contacts", "The structures hold too few contacts to learn from. Add chains.")
        balancer = Balancer(inputs.central, rows, pairs.contacts[rows], replace(sampling, seed=sampling.seed + fold))
        baseline = np.array([round(_BASELINE_KEEPS * n_non_contacts), n_contacts])
        return [balancer.kept("random", baseline) if name == "baseline" else balancer.kept(name) for name in strategies]

    by_fold = parallel_map(one_fold, range(n_folds))
    return {strategy: [kept[place] for kept in by_fold] for place, strategy in enumerate(strategies)}


def cross_fit(
    inputs: Inputs, folds: Ints, rows: list[Ints], recipe: Recipe, advance: Callable[[int], None]
) -> tuple[list[list[Network]], Singles]:
    """Train every stage's networks, with each fold held out in turn.

    The second stage reads the first one's held-out output, which is as good as it will be on a new protein.

    Parameters
    ----------
    inputs
        Of all the chains.
    folds
        Each chain's fold.
    rows
        For each fold, the pairs to train on, from `training_rows`.
    recipe
        The settings.
    advance
        Is told of each network that is done.

    Returns
    -------
    stages : list of list of Network
        By stage and fold.
    odds : Singles
        Each pair's log-odds from the last network that held its chain out.
    """
    pairs = inputs.central.pairs
    held_out = [np.flatnonzero((folds == fold)[pairs.chain]) for fold in range(len(rows))]
    stages = list[list[Network]]()
    odds = np.empty(len(pairs.chain), np.float32)

    def one_fold(features: Features, fold: int) -> Network:
        rng = np.random.default_rng([recipe.seed, len(stages), fold])
        fold_rows = rows[fold]
        train = _TRAINERS[recipe.trainer]
        network = train(features, fold_rows, pairs.contacts[fold_rows] == 1, recipe.hidden, recipe.epochs, rng)
        odds[held_out[fold]] = log_odds(network, features, held_out[fold])
        advance(1)
        return network

    for stage in range(recipe.stages):
        features = with_neighbours(inputs.central, odds) if stage else inputs.first_stage
        stages.append(parallel_map(partial(one_fold, features), range(len(rows))))
    return stages, odds


def predict(stages: list[list[Network]], inputs: Inputs) -> Singles:
    """Each pair's log-odds. Every stage is the mean of its folds' networks."""
    everything = np.arange(len(inputs.central.pairs.chain))
    odds = log_odds(Network.mean(stages[0]), inputs.first_stage, everything)
    for networks in stages[1:]:
        odds = log_odds(Network.mean(networks), with_neighbours(inputs.central, odds), everything)
    return odds
