"""The map, against scikit-learn's."""

import numpy as np
from sklearn.manifold import TSNE, trustworthiness
from sklearn.neighbors import KNeighborsClassifier

from consensa_engine.numeric.tsne import tsne_map
from testbed.data import planted


def test_it_keeps_neighbours_as_well_as_scikit_learn_does():
    points = planted([80, 60, 40], 10)[0]
    theirs = TSNE(method="exact", max_iter=400, random_state=0).fit_transform(points)
    assert trustworthiness(points, tsne_map(points, np.arange(180))) > trustworthiness(points, theirs) - 0.01


def test_the_other_items_are_placed_among_their_own_group():
    points, truth = planted([1500, 900, 500, 100], 60, separation=12)
    anchors = np.arange(0, 3000, 10)
    places = tsne_map(points, anchors)
    assert KNeighborsClassifier(1).fit(places[anchors], truth[anchors]).score(places, truth) == 1


def test_equal_items_get_a_place():
    assert np.isfinite(tsne_map(np.ones((50, 1)), np.arange(40))).all()
