"""What the verdict adds to a consensus by Ward's linkage, and the time of the default job, through the server."""

import numpy as np

from benchmarks.harness import header, job_time, row, seconds
from consensa.kinds.consensus import Consensus
from testbed import families
from testbed.servers import Deployment

SHAPES = [(30, 20), (128, 2000), (178, 13), (400, 100), (1000, 2000), (2000, 50)]


def main():
    rng = np.random.default_rng(0)
    header("items × features", "data", "Ward, without the verdict", "with it", "the default job")
    with Deployment() as deployment:
        client = deployment.client()
        for n, p in SHAPES:
            clusters = families.clusters(rng, families.memberships(rng, n, 4, equal=False), p, apart=6)
            tables = {
                "noise": families.independent(rng, n, p),
                "clusters, outliers": families.with_outliers(rng, clusters, 2),
            }
            for name, table in tables.items():
                dataset, repeats = client.upload(table, items="rows").id, 5 if n < 1000 else 1
                jobs = [{"linkage": "ward", "null_references": 0}, {"linkage": "ward"}, {}]
                times = [job_time(deployment, Consensus(dataset=dataset, **job), repeats)[0] for job in jobs]
                row(f"{n:,} × {p:,}", name, *map(seconds, times))


if __name__ == "__main__":
    main()
