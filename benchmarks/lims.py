"""A plate assigned by name, and Butina's sweep beside single runs: `python -m benchmarks.lims [plates] [sweep]`."""

import statistics
import sys

from benchmarks.harness import header, job_time, row, seconds, timed
from consensa import Cluster
from testbed.data import SHARED_DATA, planted
from testbed.requests import submit
from testbed.servers import Deployment

TRAINING, WELLS, ANALYTES = 500, 96, 20
SWEEPS = [[0.35, 0.2, 0.3, 0.4, 0.5], [0.35, 0.4, 0.5, 0.6, 0.7]]
LIBRARIES = ["chembl_11_classes.csv", "screening_library.smi.gz"]


def table(values, prefix):
    lines = (",".join([f"{prefix}{n}", *(f"{value:.4f}" for value in line)]) for n, line in enumerate(values))
    return "\n".join([",".join(["sample", *(f"analyte{n}" for n in range(ANALYTES))]), *lines])


def median_time(work):
    """Of 100 calls, after 10 that warm the server. Each is given its number."""
    return statistics.median([timed(lambda n=n: work(n))[0] for n in range(110)][10:])


def plate_times(server):
    """From the request to the result's JSON. No two plates are alike, so none is found already stored."""
    values, _ = planted([(TRAINING + WELLS) // 4] * 4, ANALYTES)
    http, client = server.http(), server.client()
    client.save_model("panel", client.run({"kind": "cluster", "dataset": {"text": table(values[WELLS:], "R")}, "k": 4}))

    def assign(dataset):
        job = submit(http, {"kind": "assign", "model": "panel", "dataset": dataset}, wait=60)
        assert len(http.get(f"/v1/jobs/{job['id']}/result").json()["clusters"]) == WELLS

    plates = [table(values[:WELLS], f"P{n}-") for n in range(220)]
    stored = [http.post("/v1/datasets", content=plate).json()["id"] for plate in plates[110:]]
    return median_time(lambda n: assign(stored[n])), median_time(lambda n: assign({"text": plates[n]}))


def plates():
    header(f"{WELLS} samples × {ANALYTES} analytes, by name", "uploaded before", "inside the request")
    for mode in ("embedded", "production"):
        with Deployment(mode == "production") as server:
            row(mode, *map(seconds, plate_times(server)))


def sweep():
    header("molecules", "five cutoffs", "time", "over Butina at 0.35", "over Butina at the widest")
    with Deployment() as server:
        for name in LIBRARIES:
            dataset = server.client().upload(SHARED_DATA / "molecules" / name)

            def butina(cutoffs, dataset=dataset):
                spec = Cluster(dataset=dataset, algorithm="butina", max_distance=cutoffs)
                return job_time(server, spec, 3 if dataset.n_items < 50_000 else 1)[0]

            usual = butina(0.35)
            for cutoffs in SWEEPS:
                five, widest = butina(cutoffs), butina(max(cutoffs))
                ratios = (f"{five / single:.2f}×" for single in (usual, widest))
                row(f"{dataset.n_items:,}", f"{min(cutoffs)} to {max(cutoffs)}", seconds(five), *ratios)


if __name__ == "__main__":
    for part in (plates, sweep):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
            print()
