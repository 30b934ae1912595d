"""What the verdict adds to a default consensus job, through the server. The target is at most 3×."""

import numpy as np

from benchmarks.harness import header, job_time, row, seconds
from consensa.kinds.consensus import Consensus
from testbed import families
from testbed.servers import Deployment

SHAPES = [(30, 20), (60, 2000), (128, 2000), (178, 13), (400, 100), (1000, 50), (1000, 2000), (2000, 50)]


def close_call(client, n, p):
    """Four clusters, drawn together until the p-value is near enough to the level to take the further references."""
    for seed in range(50):
        near, far = 0.0, 8.0
        for _ in range(8):
            rng, apart = np.random.default_rng(seed), (near + far) / 2
            table = families.clusters(rng, families.memberships(rng, n, 4, equal=True), p, apart)
            dataset = client.upload(table, items="rows").id
            p_value = client.run(Consensus(dataset=dataset, resamples=10)).p_value
            if 0.002 < p_value < 0.05:
                return table
            near, far = (apart, far) if p_value > 0.01 else (near, apart)
    raise RuntimeError("no close call was found")


def main():
    rng = np.random.default_rng(0)
    header("items × features", "data", "without the verdict", "with it", "ratio")
    with Deployment() as deployment:
        client = deployment.client()
        for n, p in SHAPES:
            clusters = families.clusters(rng, families.memberships(rng, n, 4, equal=False), p, apart=6)
            tables = {
                "noise": families.independent(rng, n, p),
                "clusters, outliers": families.with_outliers(rng, clusters, 2),
                "a close call": close_call(client, n, p),
            }
            for name, table in tables.items():
                dataset, repeats = client.upload(table, items="rows").id, 7 if n < 1000 else 2
                without, _ = job_time(deployment, Consensus(dataset=dataset, null_references=0), repeats)
                default, _ = job_time(deployment, Consensus(dataset=dataset), repeats)
                row(f"{n:,} × {p:,}", name, seconds(without), seconds(default), f"{default / without:.1f}×")


if __name__ == "__main__":
    main()
