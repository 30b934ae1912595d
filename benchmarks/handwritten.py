"""Whether the engine's own Gaussian mixture and eigensolver earn their place.

`python -m benchmarks.handwritten [ALGORITHM]` times whole `consensus` jobs, first as they are and then with
scikit-learn's `GaussianMixture`, or SciPy's `eigsh` or `lobpcg`, in the place of our code.
The starts and tolerances are the same.
"""

import sys
import warnings
from unittest.mock import patch

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import eigsh, lobpcg
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import consensa
from benchmarks.harness import header, ratio, row, seconds, timed
from testbed.data import planted


class MixtureFromLabels(GaussianMixture):
    """Starts from a given partition, so that it pays for no k-means of its own."""

    def _initialize_parameters(self, X, *_, **__):
        self._initialize(X, np.eye(self.n_components)[self.start])


def scikit_learns_mixture(columns, ridge, _covariance, labels, shares):
    mixture = MixtureFromLabels(len(shares), reg_covar=ridge.mean())
    mixture.start = labels
    labels[:] = mixture.fit_predict(columns.T)


def by_eigsh(graph, count, rng):
    return eigsh(graph, count, which="LA", tol=1e-6, v0=rng.standard_normal(graph.shape[0]))[1][:, ::-1]


def by_lobpcg(graph, count, rng):
    values, vectors = lobpcg(graph, rng.standard_normal((graph.shape[0], count)), tol=1e-6, maxiter=2000)
    return vectors[:, np.argsort(-values)]


def pairs_by_eigsh(starts, columns, weights, block, count, _cut, tolerance):
    """From the sum of the same first guesses."""
    graph = csr_array((weights, columns, starts), (len(block), len(block)))
    values, vectors = eigsh(graph, count, which="LA", tol=tolerance, v0=block[:, :count].sum(axis=1))
    return values[::-1], vectors[:, ::-1]


REPLACEMENTS = [
    ("pooled", "eigsh", "consensa_engine.cluster.graph.eigenpairs", pairs_by_eigsh),
    ("gmm", "GaussianMixture", "consensa_engine.cluster.gmm.fit_mixture", scikit_learns_mixture),
    ("spectral", "eigsh", "consensa_engine.cluster.spectral.leading_eigenvectors", by_eigsh),
    ("spectral", "lobpcg", "consensa_engine.cluster.spectral.leading_eigenvectors", by_lobpcg),
]
TABLES = [(160, 12, 100), (1000, 20, 40), (5000, 5, 10)]
"""Items, features and resamples."""


def consensus(dataset, algorithm, resamples):
    """The seconds of resampling and of the whole job, and the clusters at the planted k."""
    spec = consensa.Consensus(dataset=dataset, algorithm=algorithm, resamples=resamples, null_references=0)
    took, result = timed(lambda: consensa.run(spec, progress=False), 2)
    return result.provenance.timings["Resampling"], took, result.at(4).labels


def main():
    warnings.simplefilter("ignore")  # The libraries warn of each fit that stops at its last iteration.
    header("algorithm", "table, resamples", "library", "our job", "with the library", "ratio", "in resampling", "ARI")
    for algorithm, library, target, replacement in (
        entry for entry in REPLACEMENTS if entry[0] in (sys.argv[1:] or entry)
    ):
        for n_items, n_features, resamples in TABLES:
            values, _ = planted([n_items // 4] * 4, n_features, separation=2)
            dataset = consensa.read(values, items="rows")
            our_resampling, ours, our_labels = consensus(dataset, algorithm, resamples)
            with patch(target, replacement):
                their_resampling, theirs, their_labels = consensus(dataset, algorithm, resamples)
            row(
                f"`{algorithm}`",
                f"{n_items:,} × {n_features}, {resamples}",
                f"`{library}`",
                seconds(ours),
                seconds(theirs),
                ratio(theirs, ours),
                ratio(their_resampling, our_resampling),
                f"{adjusted_rand_score(our_labels, their_labels):.2f}",
            )


if __name__ == "__main__":
    main()
