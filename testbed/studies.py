"""Generated studies: several views, batches and mixed tables, with planted groups or as noise."""

import numpy as np
import pandas as pd


def frame_of(values, prefix="f"):
    return pd.DataFrame(values, index=[f"s{item}" for item in range(len(values))]).add_prefix(prefix)


def effects(rng, labels, features, strength, share=0.2):
    """(items, features): each group has a level of its own in a share of the features."""
    levels = strength * rng.normal(size=(labels.max() + 1, features)) * (rng.random(features) < share)
    return levels[labels]


def counts(rng, log2_effects):
    """Overdispersed, at depths that differ about threefold."""
    n, features = log2_effects.shape
    means = rng.lognormal(3, 1.5, features) * rng.lognormal(0, 0.5, (n, 1)) * 2.0**log2_effects
    return rng.negative_binomial(10, 10 / (10 + means)).astype(float)


def omics(labels, seed=0, strength=1.5, width=300):
    """Four views, each on its own scale. With all labels 0 they are noise."""
    rng, n = np.random.default_rng(seed), len(labels)
    logits = rng.normal(0, 1.5, width) + effects(rng, labels, width, strength) + rng.normal(size=(n, width))
    rates = 1 / (1 + np.exp(2.5 - effects(rng, labels, 120, 2 * strength)))
    return {
        "rna": frame_of(counts(rng, effects(rng, labels, width, strength)), "gene"),
        "methylation": frame_of(1 / (1 + np.exp(-logits)), "cg"),
        "mutations": frame_of((rng.random(rates.shape) < rates).astype(float), "m"),
        "protein": frame_of(effects(rng, labels, 20, strength, 0.5) + rng.normal(size=(n, 20)), "p"),
    }


def without_some(views, share, seed=0):
    """Each view but the last lacks this share of the items, at random."""
    rng, last = np.random.default_rng(seed), list(views)[-1]
    return {name: view if name == last else view[rng.random(len(view)) >= share] for name, view in views.items()}


def batched(sizes, labels=None, seed=0, features=600, as_counts=False):
    """Batches of these sizes, which shift and stretch every feature more than the groups do. `batch` names them."""
    rng, batches = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    groups = 0 if labels is None else effects(rng, labels, features, 1.5)
    shifts = groups + effects(rng, batches, features, 1.5, 1) + rng.normal(size=(len(sizes), 1))[batches]
    if as_counts:
        values = counts(rng, shifts / 2)
    else:
        spreads = rng.lognormal(0, 0.3, (len(sizes), features)) * rng.lognormal(0, 0.3, (len(sizes), 1))
        values = rng.normal(8, 2, features) + shifts + spreads[batches] * rng.normal(size=shifts.shape)
    return frame_of(values, "gene").assign(batch=[f"run {batch + 1}" for batch in batches])


def patients(labels, seed=0, fidelity=0.9):
    """Two numbers of noise, and categories that follow the labels with this chance, and are otherwise random."""
    rng, n = np.random.default_rng(seed), len(labels)

    def following(*levels):
        return np.where(rng.random(n) < fidelity, np.array(levels)[labels], rng.choice(levels, n))

    return frame_of(np.empty((n, 0))).assign(
        age=rng.normal(60, 10, n).round(),
        bmi=rng.normal(26, 4, n).round(1),
        histology=following("ductal", "lobular", "mixed"),
        er=following("pos", "neg", "pos"),
        her2=following("neg", "neg", "pos"),
        stage=following("II", "I", "III"),
        smoker=following("never", "former", "current"),
    )
