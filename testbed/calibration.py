"""The families on which the verdict is calibrated, and a default job on one of their tables."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

import consensa
from testbed import families

SIZES = (30, 30, 30, 40, 40, 50, 50, 60, 60, 80, 80, 100, 100, 120, 150, 200, 200, 300, 500, 1000)
ANY, FEW, WIDE, MANY = (2, 5, 20, 100, 500), (1, 2, 3), (20, 100, 500), (2000,)


@dataclass(frozen=True)
class Family:
    name: str
    make: Callable
    """From a generator, a size and a width, to a table and its true k."""
    widths: tuple = ANY
    options: dict = field(default_factory=dict)
    top_features: tuple = (None,)
    sizes: tuple = SIZES


def single(*makers):
    """A family without clusters."""
    return lambda rng, n, p: (makers[rng.integers(len(makers))](rng, n, p), 1)


def planted(make, equal=None, outliers=False):
    def table(rng, n, p):
        k = int(rng.integers(2, 7))
        values = make(rng, families.memberships(rng, n, k, rng.random() < 0.5 if equal is None else equal), p)
        return (np.vstack([values, families.with_outliers(rng, values, 3)[:3]]) if outliers else values), k

    return table


def among_noise(rng, labels, p):
    """Clusters in a twentieth of the features."""
    return np.hstack([families.clusters(rng, labels, p // 20, 12), rng.normal(size=(len(labels), p - p // 20))])


def under(metric):
    return {"metric": metric}


moderate, far = partial(families.clusters, apart=6), partial(families.clusters, apart=20)
any_noise = single(families.independent, families.correlated, families.heavy_tailed, families.skewed, families.outlying)
NOISE = [
    Family("independent", single(families.independent, families.uniform)),
    Family("correlated", single(families.correlated)),
    Family("autoregressive", single(families.autoregressive)),
    Family("heavy-tailed", single(families.heavy_tailed)),
    Family("skewed", single(families.skewed)),
    Family("1 to 3 outliers", single(families.outlying)),
    Family("counts and bits", single(families.counts, families.binary)),
    Family("counts of uneven depth", single(families.uneven_depth), (20, 100, 500, 2000)),
    Family("sparse counts, `top_features` 50", single(families.sparse_counts), (100, 500), top_features=(50,)),
    Family("1 to 3 features", any_noise, FEW),
    Family("2,000 features", any_noise, MANY),
    Family("Pearson", any_noise, WIDE, under("pearson")),
    Family("Pearson, 5 to 20 skewed features", single(families.skewed), (5, 10, 20), under("pearson")),
    Family("Spearman", any_noise, WIDE, under("spearman")),
    Family("cosine", any_noise, WIDE, under("cosine")),
    Family("Manhattan", any_noise, options=under("manhattan")),
    Family("Jaccard", single(families.binary), (20, 100, 1024), under("jaccard")),
    Family("Jaccard, uneven density", single(families.uneven_binary), (20, 100, 1024), under("jaccard")),
    Family("Jaccard, correlated", single(families.correlated_binary), (20, 100, 1024), under("jaccard")),
    Family("Ward", any_noise, options={"linkage": "ward", "resamples": 100}),
    Family("k-means", any_noise, options={"algorithm": "kmeans", "resamples": 100}),
    Family("`top_features` 5 to 200 of 2,000", any_noise, MANY, top_features=(5, 20, 200)),
]
"""These must give k = 1."""
CONTINUA = [
    Family("uniform factors", single(families.even_factors)),
    Family("skewed factors", single(families.skewed_factors)),
    Family("smooth gradient", single(families.gradient)),
    Family("curved gradient", single(families.curved_gradient)),
    Family("bent line", single(families.bent_line)),
    Family("waves along a gradient", single(families.waves)),
    Family("oscillations along a gradient", single(families.oscillations), WIDE),
    Family("Pearson, gradient", single(families.gradient, families.rising_gradient), WIDE, under("pearson")),
]
"""These may be called overlapping, but not distinct."""
PLANTED = [
    Family("equal, moderately apart", planted(moderate, True)),
    Family("unequal, moderately apart", planted(moderate, False)),
    Family("equal, far apart", planted(far, True)),
    Family("unequal, far apart", planted(far, False)),
    Family("blocks of shifted genes", planted(families.shifted_genes), (500, 2000)),
    Family("counts of uneven depth", planted(families.counted_clusters), (500, 2000)),
    Family("elongated", planted(families.elongated)),
    Family("with 3 outliers", planted(moderate, outliers=True)),
    Family("Pearson", planted(moderate), WIDE, under("pearson")),
    Family("Manhattan", planted(moderate), options=under("manhattan")),
    Family("Jaccard", planted(partial(families.binary_clusters, flipped=0.12)), (100, 1024), under("jaccard")),
    Family("Ward", planted(moderate), options={"linkage": "ward", "resamples": 100}),
    Family("k-means", planted(moderate), options={"algorithm": "kmeans", "resamples": 100}),
    Family("`top_features` 200 of 2,000", planted(among_noise), MANY, top_features=(200,)),
]
CLOSE = [
    Family(f"{apart} standard deviations", planted(partial(families.equidistant, apart=apart)), (2, 5, 20, 50))
    for apart in (8, 6, 5, 4)
]
"""Down to where the verdict fails."""


def default_job(values, **options):
    """The result of `consensus` on the rows of an array, in this process."""
    return consensa.run(consensa.Consensus(dataset=consensa.read(values, items="rows"), **options), progress=False)


def shuffled_job(frame, seed):
    """The default job on up to 200 of the rows, with each column shuffled by itself: real values, and no groups."""
    rng = np.random.default_rng(seed)
    values = rng.permutation(frame.select_dtypes("number").to_numpy(float))[:200]
    return default_job(rng.permuted(values, axis=0), seed=seed)


def table_of(family, seed, sizes=None):
    """One of the family's tables, its true k, and the options of its job."""
    rng = np.random.default_rng([seed, zlib.crc32(family.name.encode())])
    sizes = sizes or family.sizes
    values, k = family.make(rng, sizes[seed % len(sizes)], rng.choice(family.widths))
    top = family.top_features[rng.integers(len(family.top_features))]
    return values, k, family.options | {"seed": seed, "preprocess": {"top_features": top}}


def trial(family, seed, sizes=None):
    """The true k of one of the family's tables, and the result of a job on it."""
    values, k, options = table_of(family, seed, sizes)
    return k, default_job(values, **options)
