"""Simulated subtyping studies: nested clusters, and true clusters around noise of several kinds."""

import zlib

import numpy as np
import pandas as pd

from testbed import families

NOISE_WITHIN = ("independent", "correlated", "autoregressive", "heavy_tailed", "skewed", "counts")


def nested(rng, n, p):
    """Two lineages, of which the first has two subtypes. The labels are 0 and 1 for those, and 2 for the second."""
    labels, blocks = np.arange(n) % 3, np.arange(p) // (p // 10)
    values = rng.normal(size=(n, p))
    values[np.ix_(labels == 2, blocks < 2)] += 5
    values[np.ix_(labels == 1, blocks == 2)] += 2
    return pd.DataFrame(values).rename(index="s{}".format, columns="g{}".format), labels


def tree_table(noise, seed, n=None, k=None):
    """One to four clusters far apart, with nothing but that noise inside them; and their labels."""
    rng = np.random.default_rng([zlib.crc32(noise.encode()), seed])
    n, k = n or int(rng.choice([60, 100, 150, 300])), k or int(rng.integers(2, 5))
    labels, p = families.memberships(rng, n, k, rng.random() < 0.5), int(rng.choice([20, 100, 500, 2000]))
    if noise == "counts":
        return families.counted_clusters(rng, labels, max(p, 500)), labels
    values = getattr(families, noise)(rng, n, p)
    spread = np.linalg.norm(values - values.mean(axis=0), 2) / np.sqrt(n)
    directions = np.linalg.qr(rng.normal(size=(p, k)))[0].T
    return values + 8 * spread * directions[labels], labels
