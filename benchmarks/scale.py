"""`consensus` with k-means on up to 100,000 items, verdict included, beside a scikit-learn loop doing only the fits."""

import sys

from benchmarks.consensus import scikit_learn_loop
from benchmarks.harness import header, peak_memory, peer_time, row, seconds, timed
from consensa import Consensus
from testbed.data import planted
from testbed.servers import Deployment


def main():
    some = 100 if "--full" in sys.argv else 5
    header("items × 50, k 2–10, 100 resamples", "ours", "peak memory", f"scikit-learn, from {some} resamples", "ratio")
    with Deployment() as server:
        client = server.client()

        def job(points, resamples):
            dataset = client.upload(points, items="rows").id
            spec = Consensus(dataset=dataset, algorithm="kmeans", resamples=resamples, route="sampled")
            with peak_memory(server) as peak:
                return timed(lambda: client.run(spec))[0], peak.bytes

        def loop(points):
            return peer_time(lambda: scikit_learn_loop(points, 10, some)) * 100 / some

        job(planted([2000, 2000], 50)[0], 5)
        for n in (25_000, 50_000, 100_000):
            points = planted([n * share // 10 for share in (4, 3, 2, 1)], 50, separation=1.2)[0]
            (ours, memory), theirs = job(points, 100), loop(points)
            row(f"{n:,}", seconds(ours), f"{memory / 1e9:.2f} GB", seconds(theirs), f"{theirs / ours:.1f}×")


if __name__ == "__main__":
    main()
