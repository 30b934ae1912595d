"""Ensembles with a known answer."""

import numpy as np

METHODS = ["cvaa", "cspa", "hgpa", "mcla", "hbgf", "eac"]


def noisy_members(sizes, members, noise=0.1, missing=0.0, seed=0):
    """Copies of a planted partition, each renumbered and with a share of its labels redrawn; and that partition."""
    rng, k = np.random.default_rng(seed), len(sizes)
    truth = rng.permutation(np.repeat(np.arange(k), sizes))
    labels = np.empty((members, len(truth)), np.int16)
    for row in labels:
        row[:] = rng.permutation(k)[np.where(rng.random(len(truth)) < noise, rng.integers(k, size=len(truth)), truth)]
        row[rng.random(len(truth)) < missing] = -1
    return labels, truth
