"""The shared genes on a common scale, their summaries in each condition, and each one's tree."""

import fastcluster
import numpy as np
import pandas as pd
from scipy import special, stats

from benchmarks.peers.cluster import read

NAME = "pandas, SciPy and fastcluster"
MAIN = "genes.csv"


def summaries(values):
    scores = special.ndtri((stats.rankdata(values, axis=0) - 0.5) / len(values))
    variance = scores.var(axis=1, ddof=1)
    return np.column_stack([scores.mean(axis=1), np.median(scores, axis=1), np.sqrt(variance), variance])


def newick(tree, names):
    nodes = [(name, 0.0) for name in names]
    for first, second, height, _ in tree.tolist():
        (a, below_a), (b, below_b) = nodes[int(first)], nodes[int(second)]
        nodes.append((f"({a}:{height - below_a:.8g},{b}:{height - below_b:.8g})", height))
    return f"{nodes[-1][0]};"


def run(paths, out, _):
    tables = [read(path) for path in paths]
    shared = tables[0].index
    for table in tables[1:]:
        shared = shared.intersection(table.index)
    each = np.stack([summaries(table.loc[shared].to_numpy()) for table in tables], axis=1)
    first, second = np.triu_indices(len(tables), 1)
    distances = np.abs(each[:, first] - each[:, second]).max(axis=2)
    trees, names = [fastcluster.linkage(row, "average") for row in distances], [path.stem for path in paths]
    counts, means = np.array([table.shape[1] for table in tables]), each[:, :, 0]
    between = np.square(means - np.average(means, axis=1, weights=counts, keepdims=True)) @ counts
    genes = {
        "difference": np.ptp(each[:, :, [0, 2]], axis=1).max(axis=1),
        "explained": between / (between + each[:, :, 3] @ (counts - 1)),
        "highest": np.take(names, means.argmax(axis=1)),
        "lowest": np.take(names, means.argmin(axis=1)),
        "height": [tree[-1, 2] for tree in trees],
        "tree": [newick(tree, names) for tree in trees],
    }
    pd.DataFrame(genes, shared).sort_values("difference", ascending=False).to_csv(out / MAIN)
