"""A perceptron with one hidden layer of rectified units, whose output is the log-odds of the positive class."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Array, Ints, Singles
from consensa_engine.runtime.threads import in_blocks

FeatureRows = Callable[[Ints], Singles]
"""Gives the feature rows of these numbers, scaled to about unit spread. The whole table need never exist."""

BLOCK = 1024


@dataclass(frozen=True)
class Network:
    """A perceptron's weights."""

    weights: Singles
    """One vector: inputs × hidden weights, hidden biases, output weights and the output's bias."""
    hidden: int

    @classmethod
    def random(cls, inputs: int, hidden: int, positive: Array, random: np.random.Generator) -> "Network":
        """A start that predicts about the share of `positive` everywhere."""
        prior = np.log((positive.sum() + 1) / (len(positive) - positive.sum() + 1))
        first = random.normal(0, 0.5 / inputs**0.5, inputs * hidden)
        second = random.normal(0, hidden**-0.5, hidden)
        return cls(np.concatenate([first, np.zeros(hidden), second, [prior]]).astype(np.float32), hidden)

    @classmethod
    def mean(cls, networks: list["Network"]) -> "Network":
        """One wide network whose log-odds are the mean of theirs."""
        first, biases, output, bias = zip(*(network.layers() for network in networks), strict=True)
        parts = [np.hstack(first).ravel(), *biases, np.concatenate(output) / len(networks), [np.mean(bias)]]
        return cls(np.concatenate(parts), sum(network.hidden for network in networks))

    def layers(self) -> tuple[Singles, Singles, Singles, np.float32]:
        """Views of the four parts of `weights`."""
        cut = len(self.weights) - 2 * self.hidden - 1
        biases, output = self.weights[cut:-1].reshape(2, -1)
        return self.weights[:cut].reshape(-1, self.hidden), biases, output, self.weights[-1]

    def forward(self, rows: Singles) -> tuple[Singles, Singles]:
        """The hidden activations, and the log-odds."""
        first, biases, output, bias = self.layers()
        active = rows @ first
        active += biases
        np.maximum(active, 0, out=active)
        return active, active @ output + bias

    def backward(self, rows: Singles, active: Singles, errors: Singles) -> Singles:
        """Jᵀ·`errors`, where J holds the derivatives of the rows' log-odds by the weights."""
        reached = (active > 0) * errors[:, np.newaxis]
        reached *= self.layers()[2]
        return np.concatenate([(rows.T @ reached).ravel(), reached.sum(axis=0), errors @ active, [errors.sum()]])


def log_odds(network: Network, features: FeatureRows, rows: Ints) -> Singles:
    """The network's output for each of `rows`."""
    blocks = in_blocks(lambda start, stop: network.forward(features(rows[start:stop]))[1], len(rows), BLOCK)
    return np.concatenate([np.empty(0, np.float32), *blocks])


def sigmoid(values: Array) -> Array:
    """The logistic function. It stops short of 0, where single precision would turn subnormal and slow."""
    return np.asarray(1 / (1 + np.exp(-np.clip(values, -30, 30))))
