"""Cross-validating the strategies on a labelled table."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from consensa_engine.arrays import Array, Ints
from consensa_engine.balance.selection import Balancer
from consensa_engine.learn import adam
from consensa_engine.learn.network import log_odds
from consensa_engine.learn.scores import Curve
from consensa_engine.runtime.threads import parallel_map

HIDDEN, _EPOCHS = 32, 6


def stratified_folds(classes: Array, count: int, seed: int) -> Ints:
    """Each row's fold. A class is dealt out evenly, in random order."""
    shuffled = np.random.default_rng(seed).permutation(len(classes))
    folds = np.empty(len(classes), np.int64)
    folds[shuffled[np.argsort(classes[shuffled], kind="stable")]] = np.arange(len(classes)) % count
    return folds


def compare(
    whole: Balancer, strategies: Sequence[str], count: int, advance: Callable[[int], None]
) -> dict[str, list[dict[str, float]]]:
    """Cross-validate undersampling strategies. Only the training rows are clustered and undersampled.

    A perceptron tells each class but the largest from the rest, and the measures are means over those classes.

    Parameters
    ----------
    whole
        All the rows, with the sampling's settings.
    strategies
        Their names.
    count
        The number of folds.
    advance
        Is told of each strategy that is done in each fold.

    Returns
    -------
    dict
        By strategy, the `Curve.measures` in each fold.
    """
    seed = whole.sampling.seed
    sizes = np.bincount(whole.classes)
    folds = stratified_folds(whole.classes, count, seed)
    class_of = np.zeros(whole.rows.max() + 1, np.int64)
    class_of[whole.rows] = whole.classes

    def measures(fold: int, kept: Ints, label: int) -> dict[str, float]:
        held_out = whole.rows[folds == fold]
        rng = np.random.default_rng([seed, fold, label])
        network = adam.train(whole.features, kept, class_of[kept] == label, HIDDEN, _EPOCHS, rng)
        return Curve.of(log_odds(network, whole.features, held_out), class_of[held_out] == label).measures()

    def one_fold(fold: int) -> list[dict[str, float]]:
        training = folds != fold
        fold_measures = []
        sampling = replace(whole.sampling, seed=seed + 1 + fold)
        balancer = Balancer(whole.features, whole.rows[training], whole.classes[training], sampling)
        for strategy in strategies:
            kept = balancer.kept(strategy)
            by_class = [measures(fold, kept, label) for label in range(len(sizes)) if label != sizes.argmax()]
            fold_measures.append({name: float(np.mean([entry[name] for entry in by_class])) for name in by_class[0]})
            advance(1)
        return fold_measures

    by_fold = parallel_map(one_fold, range(count))
    return {strategy: [fold_measures[place] for fold_measures in by_fold] for place, strategy in enumerate(strategies)}
