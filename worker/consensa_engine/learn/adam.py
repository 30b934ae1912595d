"""Training by Adam (Kingma and Ba 2015), with decoupled weight decay (Loshchilov and Hutter 2019)."""

import numpy as np

from consensa_engine.arrays import Flags, Ints, Singles
from consensa_engine.learn.network import FeatureRows, Network, sigmoid
from consensa_engine.runtime.jit import kernel

_BATCH = 256
_LEAST_STEPS = 200
_RATE = 0.004
_DECAY = 0.3


def train(
    features: FeatureRows, rows: Ints, positive: Flags, hidden: int, epochs: int, rng: np.random.Generator
) -> Network:
    """Train a network by minimising cross-entropy. The step size falls linearly to 0.

    Parameters
    ----------
    features, rows
        The feature rows by number, and the numbers to train on.
    positive
        Each such row's class.
    hidden
        The hidden units.
    epochs
        Passes over the rows. A small table gets more, so that it has at least 200 steps.
    rng
        For the start, and the order of the rows.

    Returns
    -------
    Network
    """
    network = Network.random(features(rows[:1]).shape[1], hidden, positive, rng)
    moments = np.zeros((2, len(network.weights)), np.float32)
    batches = -(-len(rows) // _BATCH)
    epochs = max(epochs, -(-_LEAST_STEPS // batches))
    for epoch in range(epochs):
        for step, batch in enumerate(np.array_split(rng.permutation(len(rows)), batches), epoch * batches):
            inputs = features(rows[batch])
            active, odds = network.forward(inputs)
            gradient = network.backward(inputs, active, (sigmoid(odds) - positive[batch]) / len(batch))
            rate = _RATE * (1 - step / (epochs * batches))
            corrected = rate * (1 - 0.99 ** (step + 1)) ** 0.5 / (1 - 0.9 ** (step + 1))
            _step(network.weights, gradient, moments, np.float32(corrected), np.float32(1 - rate * _DECAY))
    return network


@kernel
def _step(weights: Singles, gradient: Singles, moments: Singles, rate: np.float32, decay: np.float32) -> None:
    """`tiny` also keeps the weights and moments of idle units from becoming subnormal numbers, which are slow."""
    tiny = np.float32(1e-14)
    for index in range(len(weights)):
        slope = gradient[index] + tiny
        mean = np.float32(0.9) * moments[0, index] + np.float32(0.1) * slope
        square = np.float32(0.99) * moments[1, index] + np.float32(0.01) * slope * slope
        moments[0, index], moments[1, index] = mean, square
        weights[index] = weights[index] * decay - rate * mean / np.sqrt(square + tiny)
