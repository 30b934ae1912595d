"""k-means on a sample of the large class, k at the elbow, and a random share of each cluster."""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.preprocessing import scale

NAME = "pandas and scikit-learn's k-means, without densities or distances"
MAIN = "kept.csv"


def run(paths, out, _):
    table = pd.read_csv(paths[0], index_col=0)
    labels = table.pop("label")
    sizes = labels.value_counts()
    large = (labels == sizes.index[0]).to_numpy()
    points = scale(table.to_numpy(), copy=False)[large]
    sample = points[np.random.default_rng(0).permutation(len(points))[:1200]]
    fits = [KMeans(k, random_state=0).fit(sample) for k in range(1, 11)]
    inertia = np.array([fit.inertia_ for fit in fits])
    clusters = fits[np.argmax(np.linspace(inertia[0], inertia[-1], 10) - inertia)].predict(points)
    share = min(1, 4 * sizes.iloc[-1] / sizes.iloc[0])
    drawn = pd.Series(np.flatnonzero(large)).groupby(clusters).sample(frac=share, random_state=0)
    labels.iloc[np.sort(np.concatenate([drawn, np.flatnonzero(~large)]))].to_csv(out / MAIN)
