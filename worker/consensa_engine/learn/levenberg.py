"""Training by Levenberg-Marquardt (Hagan and Menhaj 1994), on cross-entropy.

Each step solves (JᵀWJ + damping·I)·step = −gradient. A network of 30,000 weights would need gigabytes for that
matrix, so conjugate gradients solve it from products with J alone (Martens 2010), on a sample of the rows.
"""

from collections.abc import Callable

import numpy as np

from consensa_engine.arrays import Flags, Ints, Singles
from consensa_engine.learn.network import BLOCK, FeatureRows, Network, sigmoid

_STEPS_AN_EPOCH = 5
_CURVATURE_ROWS = 8192
_SOLVER_STEPS = 20
PENALTY = 2e-3
"""On half the squared weights, beside the mean loss."""


def train(
    features: FeatureRows, rows: Ints, positive: Flags, hidden: int, epochs: int, rng: np.random.Generator
) -> Network:
    """Train a network, with the parameters of `adam.train`.

    It tries 5 steps for each of `epochs`. A step that does not lower the loss is refused, and the damping raised.
    """
    network = Network.random(features(rows[:1]).shape[1], hidden, positive, rng)
    damping = 0.1
    loss, gradient = objective(network, features, rows, positive)
    for _ in range(_STEPS_AN_EPOCH * epochs):
        sample = np.sort(rng.choice(rows, min(len(rows), _CURVATURE_ROWS), replace=False))
        times = curvature(network, features(sample))
        step = solve(times, damping, -gradient)
        promised = -(gradient @ step + step @ times(step) / 2)
        if not promised > 1e-9:
            break
        trial = Network(network.weights + step, hidden)
        trial_loss, trial_gradient = objective(trial, features, rows, positive)
        gain = (loss - trial_loss) / promised
        if gain > 0.75:
            damping *= 1 / 3
        elif not gain > 0.25:  # NaN too.
            damping *= 3
        if gain > 0:
            network, loss, gradient = trial, trial_loss, trial_gradient
    return network


def objective(network: Network, features: FeatureRows, rows: Ints, positive: Flags) -> tuple[float, Singles]:
    """The penalised mean cross-entropy, and its gradient."""
    loss = PENALTY * float(network.weights @ network.weights) / 2
    gradient = PENALTY * network.weights
    for start in range(0, len(rows), BLOCK):
        inputs = features(rows[start : start + BLOCK])
        truth = positive[start : start + BLOCK]
        active, odds = network.forward(inputs)
        loss += float((np.logaddexp(0, odds) - truth * odds).sum()) / len(rows)
        gradient += network.backward(inputs, active, (sigmoid(odds) - truth) / len(rows))
    return loss, gradient


def curvature(network: Network, inputs: Singles) -> Callable[[Singles], Singles]:
    """The product of the objective's Gauss-Newton matrix with a vector."""
    active, odds = network.forward(inputs)
    slopes = (active > 0) * network.layers()[2]
    variance = sigmoid(odds) * sigmoid(-odds) / len(inputs)

    def times(vector: Singles) -> Singles:
        first, biases, output, bias = Network(vector, network.hidden).layers()
        change = np.vecdot(inputs @ first + biases, slopes) + active @ output + bias
        return network.backward(inputs, active, variance * change) + np.float32(PENALTY) * vector

    return times


def solve(times: Callable[[Singles], Singles], damping: float, target: Singles) -> Singles:
    """Conjugate gradients for (matrix + damping·I)·x = target."""
    solution = np.zeros_like(target)
    residual = target.copy()
    direction = target
    size = first_size = residual @ residual
    for _ in range(_SOLVER_STEPS):
        if size <= 1e-6 * first_size:
            break
        product = times(direction) + np.float32(damping) * direction
        length = size / (direction @ product)
        solution += length * direction
        residual -= length * product
        before = size
        size = residual @ residual
        direction = residual + np.float32(size / before) * direction
    return solution
