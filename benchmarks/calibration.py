"""How often the verdict is right where the answer is known, beside the lowest-PAC and delta-area rules.

    python -m benchmarks.calibration [--sets 100] [--seed 7000] [--only WORD]

It calls the engine as a default job does, but with 100 resamples. Seeds below 7000 served to develop the test.
"""

import argparse
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

from benchmarks.harness import header, row
from consensa.kinds.consensus import Consensus
from consensa.preprocess import Preprocess
from consensa_analysis.data.table import Table
from consensa_analysis.preparation.tables import prepare_table
from consensa_engine.cluster.method import Method
from consensa_engine.consensus.resample import Resampling, resample
from consensa_engine.consensus.summary import delta_areas, summarise
from consensa_engine.preprocess.transform import Steps, fit_transform
from consensa_engine.runtime.threads import use_threads
from consensa_engine.verdict.judge import judge
from testbed import families
from testbed.data import SHARED_DATA

SIZES = (30, 30, 30, 40, 40, 50, 50, 60, 60, 80, 80, 100, 100, 120, 150, 200, 200, 300, 500, 1000)
ANY, FEW, MANY = (2, 5, 20, 100, 500), (1, 2, 3), (2000,)
DEFAULTS = Consensus(dataset="none")


@dataclass(frozen=True)
class Family:
    name: str
    make: Callable
    """From a generator, a size and a width, to a table and its true k."""
    widths: tuple = ANY
    metric: str = "euclidean"
    algorithm: str = "hierarchical"
    top_features: tuple = (None,)
    sizes: tuple = SIZES


def noise(*makers):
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


moderate, far = partial(families.clusters, apart=6), partial(families.clusters, apart=20)
any_noise = noise(
    families.independent,
    families.correlated,
    families.heavy_tailed,
    families.skewed,
    families.gradient,
    families.outlying,
)
NOISE = [
    Family("independent", noise(families.independent, families.uniform)),
    Family("correlated", noise(families.correlated)),
    Family("autoregressive", noise(families.autoregressive)),
    Family("uniform factors", noise(families.even_factors)),
    Family("heavy-tailed", noise(families.heavy_tailed)),
    Family("skewed", noise(families.skewed)),
    Family("skewed factors", noise(families.skewed_factors)),
    Family("smooth gradient", noise(families.gradient)),
    Family("curved gradient", noise(families.curved_gradient)),
    Family("bent line", noise(families.bent_line)),
    Family("waves along a gradient", noise(families.waves)),
    Family("oscillations along a gradient", noise(families.oscillations), (20, 100, 500)),
    Family("1 to 3 outliers", noise(families.outlying)),
    Family("counts and bits", noise(families.counts, families.binary)),
    Family("1 to 3 features", any_noise, FEW),
    Family("2,000 features", any_noise, MANY),
    Family("Pearson", any_noise, (20, 100, 500), "pearson"),
    Family("Pearson, gradient from zero", noise(families.rising_gradient), (20, 100, 500), "pearson"),
    Family("Pearson, 5 to 20 skewed features", noise(families.skewed), (5, 10, 20), "pearson"),
    Family("Spearman", any_noise, (20, 100, 500), "spearman"),
    Family("cosine", any_noise, (20, 100, 500), "cosine"),
    Family("Manhattan", any_noise, metric="manhattan"),
    Family("Jaccard", noise(families.binary), (20, 100, 1024), "jaccard"),
    Family("Jaccard, uneven density", noise(families.uneven_binary), (20, 100, 1024), "jaccard"),
    Family("Jaccard, correlated", noise(families.correlated_binary), (20, 100, 1024), "jaccard"),
    Family("k-means", any_noise, algorithm="kmeans"),
    Family("`top_features` 5 to 200 of 2,000", any_noise, MANY, top_features=(5, 20, 200)),
]
PLANTED = [
    Family("equal, moderately apart", planted(moderate, True)),
    Family("unequal, moderately apart", planted(moderate, False)),
    Family("equal, far apart", planted(far, True)),
    Family("unequal, far apart", planted(far, False)),
    Family("blocks of shifted genes", planted(families.shifted_genes), (500, 2000)),
    Family("elongated", planted(families.elongated)),
    Family("with 3 outliers", planted(moderate, outliers=True)),
    Family("Pearson", planted(moderate), (20, 100, 500), "pearson"),
    Family("Manhattan", planted(moderate), metric="manhattan"),
    Family("Jaccard", planted(partial(families.binary_clusters, flipped=0.12)), (100, 1024), "jaccard"),
    Family("k-means", planted(moderate), algorithm="kmeans"),
    Family("`top_features` 200 of 2,000", planted(among_noise), MANY, top_features=(200,)),
]
CLOSE = [
    Family(
        f"{apart} standard deviations{among}",
        planted(partial(families.equidistant, apart=apart)),
        (2, 5, 20, 50),
        sizes=sizes,
    )
    for among, sizes, distances in (("", SIZES, (8, 7, 6, 5, 4)), (", 150 to 500 items", (150, 200, 300, 500), (5, 4)))
    for apart in distances
]
"""Down to where the verdict fails."""
SKLEARN = {name: getattr(datasets, f"load_{name}") for name in ("wine", "iris", "breast_cancer", "digits")}
EXPRESSION = {
    "leukemia_golub": True,
    "cns_pomeroy": True,
    "lymphoma_alizadeh": False,
    "srbct_khan": True,
    "lung_gordon": True,
    "all_chiaretti": False,
    "bladder_dyrskjot": False,
}
"""The labelled expression sets, and whether each still needs its logarithm taken."""


def expression(folder, name):
    """The samples × genes, and their classes."""
    table = pd.read_csv(folder / "expression" / f"{name}.tsv.gz", sep="\t", index_col=0)
    return table.to_numpy(float).T.copy(), pd.read_csv(folder / "expression" / f"{name}.labels.tsv", sep="\t")["class"]


def verdict_of(values, metric="euclidean", algorithm="hierarchical", most=10, resamples=100, seed=0, **preprocess):
    """The judgement, and the consensus at each k."""
    table = Table(*([str(index) for index in range(count)] for count in values.shape), values)
    space = prepare_table(table, Preprocess(**preprocess), metric)[0]
    method, ks = Method(algorithm), range(2, most + 1)
    plan = Resampling(DEFAULTS.subsample_size(len(space)), seed=seed)
    each = summarise(space, resample(space, method, ks, plan, range(resamples)), ks)
    return judge(space, method, plan, each, DEFAULTS.null_references, DEFAULTS.level), each


def trial(family, seed, sizes=None):
    """The true k, and the k of the verdict, of the lowest PAC, and of the last gain in area above 10%."""
    rng = np.random.default_rng([seed, zlib.crc32(family.name.encode())])
    sizes = sizes or family.sizes
    values, k = family.make(rng, sizes[seed % len(sizes)], rng.choice(family.widths))
    top = family.top_features[rng.integers(len(family.top_features))]
    judgement, each = verdict_of(values, family.metric, family.algorithm, seed=seed, top_features=top)
    return (
        k,
        judgement.k,
        min(each, key=lambda found: found.pac).k,
        2 + max(np.flatnonzero(delta_areas(each) > 0.1), default=0),
    )


def real_data(seed):
    """Ten seeds of default jobs, with k up to 8 and up to 12."""
    header("data", "classes", "k, trying up to 8", "k, trying up to 12", "ARI")
    tables = {name: load(return_X_y=True) for name, load in SKLEARN.items()}
    tables |= {name: expression(SHARED_DATA, name) for name in EXPRESSION if SHARED_DATA.is_dir()}
    for name, (values, classes) in tables.items():
        if name in EXPRESSION:
            values = fit_transform(values, Steps(log2=EXPRESSION[name], top_features=2000))[1]
        resamples = DEFAULTS.resamples if len(values) < 500 else 100
        runs = [
            [verdict_of(values, most=most, resamples=resamples, seed=seed + index)[0] for index in range(10)]
            for most in (8, 12)
        ]
        counts = [
            ", ".join(f"{k} ({times}×)" for k, times in Counter(run.k for run in each).most_common()) for each in runs
        ]
        row(
            name,
            len(set(classes)),
            *counts,
            f"{np.median([adjusted_rand_score(classes, run.labels) for run in runs[1]]):.2f}",
        )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--sets", type=int, default=100)
    parser.add_argument("--seed", type=int, default=7000)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    use_threads(1)  # Most sets are too small to gain from more.
    tables = {
        "noise: false clusters": NOISE,
        "planted: the right k": PLANTED,
        "all equally far apart: the right k": CLOSE,
    }
    for title, listed in tables.items():
        header(f"{title} in {options.sets} sets", "verdict", "lowest PAC", "delta area")
        for family in (family for family in listed if options.only in f"{title} {family.name}"):
            found = np.array([trial(family, options.seed + index) for index in range(options.sets)])
            right = (found[:, 1:] == found[:, :1]).sum(axis=0)
            row(family.name, *(options.sets - right if listed is NOISE else right))
        print()
    if options.only in "real":
        real_data(options.seed)


if __name__ == "__main__":
    main()
