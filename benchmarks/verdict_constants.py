"""Derives `LINE_RATIOS` of consensa_engine/verdict/constants.py: how well an even line can be cut by chance.

python -m benchmarks.verdict_constants [--lines 20000]
"""

import argparse

import numpy as np
from threadpoolctl import threadpool_limits

from consensa_engine.verdict.constants import GAP_ITEMS, LINE_CHANCES
from consensa_engine.verdict.gaps import affinities, gap_ratio
from consensa_engine.verdict.outliers import smallest_cluster

SIZES = (6, 8, 12, 20, 32, 50, 80, 128, GAP_ITEMS)


def best_cut_ratio(rng, n):
    """The ln gap ratio of n even items at their least normalised cut, of those that leave two clusters."""
    points = np.sort(rng.random(n))[:, np.newaxis]
    weights = affinities(points)
    volumes = np.cumsum(weights.sum(axis=1))
    crossing = volumes - np.diag(weights.cumsum(axis=0).cumsum(axis=1))
    sizes = np.arange(smallest_cluster(n), n - smallest_cluster(n) + 1)
    cuts = crossing[sizes - 1] * (1 / volumes[sizes - 1] + 1 / (volumes[-1] - volumes[sizes - 1]))
    return np.log(gap_ratio(points, np.arange(n) < sizes[cuts.argmin()]))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--lines", type=int, default=20_000)
    lines = parser.parse_args().lines
    print("LINE_RATIOS = {")
    with threadpool_limits(1):
        for n in SIZES:
            rng = np.random.default_rng(n)
            ratios = [best_cut_ratio(rng, n) for _ in range(lines)]
            print(f"    {n}: {tuple(np.quantile(ratios, 1 - np.array(LINE_CHANCES)).round(2).tolist())},", flush=True)
    print("}")


if __name__ == "__main__":
    main()
