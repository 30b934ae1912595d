"""How often a recursive consensus splits noise, and how often a cluster that is absent passes as reproduced.

`python -m benchmarks.subtyping_calibration [tree] [reproduction] [--sets N] [--noise NAME ...]`
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd

import consensa
from benchmarks.harness import header, row
from consensa import Assign, Characterize, Cluster, Consensus, InvalidInput
from testbed import families
from testbed.subtypes import NOISE_WITHIN, tree_table

FIRST_SEED = 1000
"""The tests use those below."""

run = partial(consensa.run, progress=False)


def splits_noise(values, labels):
    """Whether the first split, and whether a later one, parts a group that is all of one true cluster."""
    result = run(Consensus(dataset=consensa.read(values, items="rows"), recursive=True))
    paths = np.array([f"{result.tree.leaves[cluster - 1].path}." for cluster in result.clusters])
    groups = (node.path for node in result.tree.nodes[1:] if node.k > 1)
    later = any(np.ptp(labels[np.char.startswith(paths, f"{path}.")]) == 0 for path in groups)
    return result.tree.first_split.k > labels.max() + 1, later, result.k == labels.max() + 1


def tree(sets, noises):
    header(f"noise within 2 to 4 clusters, in {sets} sets", "first split too fine", "a later split of noise", "true k")
    for noise in noises:
        row(noise, *np.sum([splits_noise(*tree_table(noise, FIRST_SEED + seed)) for seed in range(sets)], axis=0))


def p_values(noise, seed, in_training, in_cohort):
    """Of three clusters in 90 items, in 90 others. Both cohorts have that noise, with the same correlations."""
    rng = np.random.default_rng([FIRST_SEED, seed])
    labels, width = np.arange(180) % 3, int(rng.choice([20, 100, 500]))
    values = getattr(families, noise)(rng, 180, width)
    spread = np.linalg.norm(values - values.mean(axis=0), 2) / np.sqrt(180)
    pattern = 3 * spread * np.linalg.qr(rng.normal(size=(width, 3)))[0].T
    frame = pd.DataFrame(values + pattern[labels] * np.repeat([in_training, in_cohort], 90)[:, None]).add_prefix("f")
    model = run(Cluster(dataset=frame[:90], k=3, algorithm="kmeans"))
    placed = run(Assign(dataset=frame[90:], model=model, standardize=True))
    try:
        return [group.p_value or 1 for group in run(Characterize(job=placed, permutations=200)).reproduction]
    except InvalidInput:  # They all went to one cluster.
        return [1, 1, 1]


def reproduction(sets, noises):
    cases = {"in both": (True, True), "absent from the cohort": (True, False), "slices of the noise": (False, False)}
    header(f"share of {3 * sets} clusters with p ≤ 0.05", *cases)
    for noise in (noise for noise in noises if noise != "counts"):
        by_case = (np.array([p_values(noise, seed, *case) for seed in range(sets)]) for case in cases.values())
        row(noise, *(f"{np.mean(values <= 0.05):.0%}" for values in by_case))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=["tree", "reproduction"])
    parser.add_argument("--sets", type=int, default=30)
    parser.add_argument("--noise", nargs="+", default=NOISE_WITHIN, choices=NOISE_WITHIN)
    arguments = parser.parse_args()
    for part in arguments.parts:
        {"tree": tree, "reproduction": reproduction}[part](arguments.sets, arguments.noise)
        print()


if __name__ == "__main__":
    main()
