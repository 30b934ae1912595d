"""Each cluster's markers by the rank-sum test, and a test of the clusters against the table's classes."""

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.cluster import KMeans

from benchmarks.peers.cluster import read

NAME = "pandas and SciPy"
MAIN = "markers.csv"


def prepare(paths):
    return KMeans(3, random_state=0).fit_predict(read(paths[0]))


def markers(inside, outside):
    n, m, test = len(inside), len(outside), stats.mannwhitneyu(inside, outside, method="asymptotic")
    pooled = np.sqrt((n * inside.var(axis=0) + m * outside.var(axis=0)) / (n + m - 2))
    return {
        "effect_size": (inside.mean(axis=0) - outside.mean(axis=0)) / pooled,
        "auc": test.statistic / (n * m),
        "p_value": test.pvalue,
        "fdr": stats.false_discovery_control(test.pvalue),
    }


def run(paths, out, clusters):
    table = pd.read_csv(paths[0], index_col=0)
    stats.chi2_contingency(pd.crosstab(clusters, table.pop("label").to_numpy()))
    values = table.to_numpy()
    each = {c: pd.DataFrame(markers(values[clusters == c], values[clusters != c]), table.columns) for c in range(3)}
    pd.concat(each).to_csv(out / MAIN)
