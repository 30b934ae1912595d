"""A fitted model that is still in memory: the nearest centre, and an outlier flag from the nearest training item."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import NearestNeighbors

from benchmarks.inputs import table

NAME = "pandas and scikit-learn"
MAIN = "assignments.csv"


def prepare(_):
    with tempfile.TemporaryDirectory() as folder:
        training = pd.read_csv(*table(100, 1)(1000, Path(folder)), index_col=0).select_dtypes("number")
    centres = training.groupby(AgglomerativeClustering(3).fit_predict(training)).mean()
    search = NearestNeighbors(n_neighbors=1).fit(training.to_numpy())
    return training, centres, search, np.quantile(search.kneighbors()[0], 0.99)


def run(paths, out, earlier):
    training, centres, search, limit = earlier
    new = pd.read_csv(paths[0], index_col=0)[training.columns]
    to_centres = euclidean_distances(new.to_numpy(), centres.to_numpy())
    (cluster, runner_up), (near, far) = to_centres.argsort(axis=1).T[:2], np.sort(to_centres, axis=1).T[:2]
    distance, nearest = (array[:, 0] for array in search.kneighbors(new.to_numpy()))
    columns = {"cluster": cluster, "confidence": (far - near) / (far + near), "outlier": distance > limit}
    columns |= {"runner_up": runner_up, "nearest": training.index[nearest], "distance": distance}
    pd.DataFrame(columns, new.index).to_csv(out / MAIN)
