"""The neighbour graph, against a dense one built from its definition, and the pooled algorithm."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

from consensa_engine.cluster.graph import NeighbourGraphs, normalised_cuts, spectra
from consensa_engine.cluster.method import Method
from consensa_engine.space import Space


def dense_weights(points):
    distances = cdist(points, points)
    scales = np.sort(distances, axis=1)[:, math.isqrt(len(points))]
    chosen = (distances <= scales[:, np.newaxis]) & (distances > 0)
    weights = chosen * np.exp(-(distances**2) / np.outer(scales, scales))
    return weights + weights.T


def dense_spectrum(points):
    weights = dense_weights(points)
    degrees = weights.sum(axis=1)
    return 1 - np.linalg.eigvalsh(weights / np.sqrt(np.outer(degrees, degrees)))[::-1]


@pytest.mark.parametrize("n", [20, 90, 400])
def test_the_spectrum_is_that_of_the_dense_graph(n):
    points = np.random.default_rng(n).normal(size=(n, 4))
    expected = dense_spectrum(points)[:10]
    np.testing.assert_allclose(NeighbourGraphs(Space(points, "euclidean"), 10).spectrum, expected, atol=1e-4)
    np.testing.assert_allclose(spectra(points[np.newaxis], 10)[0], expected, atol=0.02)


def test_a_subsample_has_the_graph_and_the_cuts_of_its_own_items():
    points, members = np.random.default_rng(0).normal(size=(100, 3)), np.delete(np.arange(100), np.s_[::5])
    labels, weights = (points[members, 0] > 0).astype(np.uint16), dense_weights(points[members])
    graph = NeighbourGraphs(Space(points, "euclidean"), 2).among(members)
    expected = sum(weights[labels == side][:, labels != side].sum() / weights[labels == side].sum() for side in (0, 1))
    assert normalised_cuts(*graph, labels[np.newaxis])[0] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_the_graph_overrules_the_members_that_cut_through_a_ring(seed):
    points, rings = datasets.make_circles(400, noise=0.04, factor=0.4, random_state=0)
    assert adjusted_rand_score(rings, Method("pooled").partition(Space(points, "euclidean"), [2], seed)[0]) == 1
