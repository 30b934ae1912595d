"""The default grid against SciPy and fastcluster building its 12 trees, and its memory.

`--outcomes` prints the grid's choice on the paper's six sets instead.
"""

import sys

import fastcluster
import pandas as pd
from scipy.spatial.distance import pdist

from benchmarks.harness import comparison, comparison_header, header, job_time, peak_memory, row, seconds, timed
from consensa.kinds.linkage_grid import LinkageGrid
from consensa.kinds.pleiotropy import Pleiotropy
from testbed.data import SHARED_DATA
from testbed.servers import Deployment

PAPERS_SETS = ["srbct_khan", "lymphoma_alizadeh", "yeast_spellman", "leukemia_golub", "cns_pomeroy", "lung_gordon"]


def path_of(name):
    return SHARED_DATA / "expression" / f"{name}.tsv.gz"


def trees_time(values, metric):
    """One metric's distances, computed once, and its four trees. Neither library uses threads."""

    def trees():
        distances = pdist(values, metric)
        for linkage in ("single", "complete", "average", "ward"):
            fastcluster.linkage(distances, linkage, preserve_input=linkage != "ward")

    return timed(trees)[0]


def speed(deployment):
    client = deployment.client()
    lung, bladder, leukaemia = (
        client.upload(path_of(n)).id for n in ("lung_gordon", "bladder_dyrskjot", "all_chiaretti")
    )
    client.run(LinkageGrid(dataset=client.sample("wine").id))
    measured = {}
    for name, dataset in (("lung_gordon", lung), ("bladder_dyrskjot", bladder)):
        with peak_memory(deployment) as peak:
            measured[name] = timed(lambda dataset=dataset: client.run(LinkageGrid(dataset=dataset)))[0], peak
    values = pd.read_csv(path_of("lung_gordon"), sep="\t", index_col=0).to_numpy(float).copy("C")
    theirs = sum(trees_time(values, metric) for metric in ("euclidean", "cityblock", "chebyshev"))
    peer = "SciPy and fastcluster, the 12 trees alone"
    comparison_header()
    comparison("12 trees and 2,388 scored cuts, 12,533 genes × 181", peer, theirs, measured["lung_gordon"][0])
    print()
    header("work", "time", "peak memory")
    for name, (taken, peak) in measured.items():
        row(f"default grid, `{name}`", seconds(taken), f"{peak.bytes / 1e9:.2f} GB")
    row(
        "pleiotropy, 12,533 shared genes",
        seconds(job_time(deployment, Pleiotropy(datasets=[lung, leukaemia]), 1)[0]),
        "",
    )


def outcomes(client):
    def cells(choice, n):
        return f"{choice.metric}, {choice.linkage}", choice.k, f"{choice.largest / n:.1%}"

    header("set", "genes", "by score", "k", "largest", "score", "by fitness", "k", "largest", "best ensemble's score")
    for name in PAPERS_SETS:
        result = client.run(LinkageGrid(dataset=client.upload(path_of(name)).id, ensemble=True))
        n, top = result.n_items, max(result.ensembles, key=lambda entry: entry.score or 0)
        by_score = *cells(result.best, n), f"{result.best.score:.3f}"
        row(
            f"`{name}`",
            f"{n:,}",
            *by_score,
            *cells(result.best_by_fitness, n),
            f"{top.score:.3f} ({top.method.upper()})",
        )


if __name__ == "__main__":
    with Deployment() as running:
        outcomes(running.client()) if "--outcomes" in sys.argv else speed(running)
