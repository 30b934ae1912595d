"""How often a recursive consensus splits noise, and how often a cluster that is absent passes as reproduced.

`python -m benchmarks.subtyping_calibration [--sets N] [tree] [reproduction]`
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd

import consensa
from benchmarks.harness import header, row
from consensa import Assign, Characterize, Cluster, Consensus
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


def tree(sets):
    header(f"noise within 2 to 4 clusters, in {sets} sets", "first split too fine", "a later split of noise", "true k")
    for noise in NOISE_WITHIN:
        row(noise, *np.sum([splits_noise(*tree_table(noise, FIRST_SEED + seed)) for seed in range(sets)], axis=0))


def p_values(noise, seed, present):
    """Of three clusters, in a cohort that has them or not. Both cohorts have that noise, with the same correlations."""
    rng = np.random.default_rng([FIRST_SEED, seed])
    labels, width = np.arange(180) % 3, int(rng.choice([20, 100, 500]))
    values = getattr(families, noise)(rng, 180, width)
    pattern = rng.normal(size=(3, width)) * values.std(axis=0) * 3 / width**0.25
    frame = pd.DataFrame(values + pattern[labels] * ((np.arange(180) < 90) | present)[:, None]).add_prefix("f")
    model = run(Cluster(dataset=frame[:90], k=3, algorithm="kmeans"))
    traits = run(Characterize(job=run(Assign(dataset=frame[90:], model=model, standardize=True)), permutations=200))
    return [group.p_value or 1 for group in traits.reproduction]


def reproduction(sets):
    header(f"noise, in {sets} sets of three clusters", "absent, with p ≤ 0.05", "present, with p ≤ 0.05")
    for noise in NOISE_WITHIN[:-1]:
        by_presence = ([p_values(noise, seed, present) for seed in range(sets)] for present in (False, True))
        row(noise, *(f"{np.mean(np.array(values) <= 0.05):.0%}" for values in by_presence))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=["tree", "reproduction"])
    parser.add_argument("--sets", type=int, default=40)
    arguments = parser.parse_args()
    for part in arguments.parts:
        {"tree": tree, "reproduction": reproduction}[part](arguments.sets)
        print()


if __name__ == "__main__":
    main()
