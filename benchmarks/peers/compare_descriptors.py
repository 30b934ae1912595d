"""The differences between descriptor sets, and their PCA, on all components and on the first two."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from consensa.schemas.descriptors import CATALOGUE, NUMERIC_SETS
from consensa_analysis.data import descriptor_sets

NAME = "pandas, SciPy and scikit-learn, without the complementary choice"
MAIN = "differences.csv"


def published(name):
    path = Path(descriptor_sets.__file__).with_name(f"{descriptor_sets.family(name)}.csv")
    return pd.read_csv(path, index_col=0).iloc[:, : CATALOGUE[name].n_components]


def compared(sets):
    distances = np.array([cdist(values, values).ravel() for values in sets])
    distances /= distances.max(axis=1, keepdims=True)
    differences = np.abs(distances[:, None] - distances)
    mean = differences.mean(axis=2)
    return mean, differences.std(axis=2, ddof=1), PCA(3).fit_transform(mean)


def run(paths, out, _):
    sets = [table.to_numpy() for table in [*map(published, NUMERIC_SETS), pd.read_csv(paths[0], index_col=0)]]
    mean, sd, _ = compared(sets)
    compared([values[:, :2] for values in sets])
    names, (a, b) = np.array([*NUMERIC_SETS, "own"]), np.triu_indices(len(sets), 1)
    pd.DataFrame({"set": names[a], "other": names[b], "mean": mean[a, b], "sd": sd[a, b]}).to_csv(out / MAIN)
