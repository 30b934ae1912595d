"""The ProtFP recipe on one matrix of correlations. Only rows that lose their maximum are searched again."""

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

NAME = "pandas, NumPy and scikit-learn"
MAIN = "descriptors.csv"


def run(paths, out, _):
    table = pd.read_csv(paths[0], index_col=0)
    values = table.to_numpy()
    strength = np.abs(np.corrcoef(values.T))
    np.fill_diagonal(strength, 0)
    alive, totals = np.ones(len(strength), bool), strength.sum(axis=1)
    partner, best = strength.argmax(axis=1), strength.max(axis=1)
    while alive.sum() > 58 or best.max() > 0.99:
        first = best.argmax()
        gone = max(first, partner[first], key=totals.__getitem__)
        alive[gone], best[gone], totals = False, 0, totals - strength[gone]
        for row in np.flatnonzero(alive & (partner == gone)):
            partner[row] = (strength[row] * alive).argmax()
            best[row] = strength[row, partner[row]]
    pca = PCA()
    scores = pca.fit_transform(scale(values[:, alive]))
    count = max(8, np.searchsorted(pca.explained_variance_ratio_.cumsum(), 0.75) + 1)
    pd.DataFrame(scores[:, :count], table.index).to_csv(out / MAIN)
