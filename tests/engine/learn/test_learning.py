"""The perceptron, its trainers and the scores of a classifier."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from consensa_engine.learn import adam, levenberg
from consensa_engine.learn.network import Network, log_odds, sigmoid
from consensa_engine.learn.scores import Curve


@given(st.lists(st.tuples(st.integers(-3, 3), st.booleans()), max_size=40))
def test_scores_with_ties_equal_scikit_learns(rows):
    scores, truth = map(np.array, zip((1, True), (0, False), *rows, strict=True))
    curve, calls = Curve.of(scores.astype(float), truth), scores >= 0
    assert curve.measures() == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(truth, calls),
            "sensitivity": metrics.recall_score(truth, calls),
            "specificity": metrics.recall_score(~truth, ~calls),
            "precision": metrics.precision_score(truth, calls),
            "f1": metrics.f1_score(truth, calls),
            "mcc": metrics.matthews_corrcoef(truth, calls),
            "average_precision": metrics.average_precision_score(truth, scores),
        }
    )
    false, true, _ = metrics.roc_curve(truth, scores, drop_intermediate=False)
    assert curve.sensitivity_at(0.75) == pytest.approx(true[false <= 0.25].max())


def test_a_levenberg_marquardt_step_solves_the_normal_equations_of_the_numerical_jacobian():
    random = np.random.default_rng(0)
    rows, truth = random.normal(size=(60, 2)), random.random(60) < 0.4
    network = Network(random.normal(size=9), 2)
    odds = network.forward(rows)[1]
    jacobian = np.array([Network(network.weights + e, 2).forward(rows)[1] - odds for e in 1e-7 * np.eye(9)]).T / 1e-7
    expected = jacobian.T @ (sigmoid(odds) - truth) / 60 + levenberg.PENALTY * network.weights
    gradient = levenberg.objective(network, rows.__getitem__, np.arange(60), truth)[1]
    np.testing.assert_allclose(gradient, expected, atol=1e-6)
    matrix = jacobian.T * sigmoid(odds) * sigmoid(-odds) @ jacobian / 60 + (levenberg.PENALTY + 0.1) * np.eye(9)
    step = levenberg.solve(levenberg.curvature(network, rows), 0.1, -gradient)
    np.testing.assert_allclose(step, np.linalg.solve(matrix, -expected), atol=5e-3)


def test_the_mean_of_networks_gives_the_mean_of_their_outputs():
    random = np.random.default_rng(0)
    rows, networks = random.normal(size=(9, 3)), [Network(random.normal(size=5 * n + 1), n) for n in (2, 4, 4)]
    expected = np.mean([network.forward(rows)[1] for network in networks], axis=0)
    np.testing.assert_allclose(Network.mean(networks).forward(rows)[1], expected)


@pytest.mark.parametrize("train", [adam.train, levenberg.train])
def test_a_trainer_learns_what_no_line_separates(train):
    random = np.random.default_rng(0)
    rows = random.normal(size=(4000, 4)).astype(np.float32)
    truth = rows[:, 0] * rows[:, 1] > 0
    network = train(rows.__getitem__, np.arange(3000), truth[:3000], 16, 6, random)
    assert ((log_odds(network, rows.__getitem__, np.arange(3000, 4000)) > 0) == truth[3000:]).mean() > 0.9
