"""Cluster ensembles beside the script that a chemist would write, and on a million items.

    python -m benchmarks.ensemble [--full] [--only molecules|million]

The peer's time for the paper's table is scaled from one distance and one k, unless `--full` runs it all.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from rdkit import Chem

from benchmarks.harness import (
    comparison,
    comparison_header,
    header,
    job_time,
    peak_memory,
    peer_time,
    peer_timed,
    row,
    seconds,
    timed,
    unused_name,
)
from benchmarks.peers import ensemble as script
from benchmarks.peers.pick import MORGAN, bit_table
from consensa.kinds.ensemble import Ensemble
from consensa_engine.ensemble.hgpa import edges_cut
from consensa_engine.ensemble.local_search import pairs_cut
from consensa_engine.ensemble.members import Members
from consensa_engine.validity.agreement import ari
from testbed.data import SHARED_DATA, sheet_of
from testbed.ensembles import noisy_members
from testbed.servers import Deployment

CHEMBL = SHARED_DATA / "molecules" / "chembl_11_classes.csv"
KS = [500, 600, 700, 800, 900, 1000]
METRICS = ["jaccard", "pearson", "cosine", "euclidean", "hamming", "manhattan"]
SCRIPT = "RDKit + fastcluster + scikit-learn"


def peer_table():
    molecules = [Chem.MolFromSmiles(smiles) for smiles in pd.read_csv(CHEMBL).smiles]
    return bit_table(MORGAN.GetFingerprints(molecules, numThreads=0))


def peer_cvaa(trees, table, k):
    return script.cvaa(script.members(trees, table, k), k)


def from_smiles(client, **fields):
    dataset = client.upload(CHEMBL, filename=unused_name(CHEMBL))
    return client.run(Ensemble(dataset=dataset.id, methods=["cvaa"], **fields))


def molecules(deployment, folder, full):
    client = deployment.client()
    client.run(Ensemble(dataset=client.upload(pd.read_csv(CHEMBL, nrows=300).set_index("id")).id, metrics=METRICS))
    with peak_memory(deployment) as peak:
        ours, result = timed(lambda: from_smiles(client, k=500), 2)
    reading, table = timed(peer_table)
    building, trees = peer_timed(lambda: script.trees(table, "jaccard"))
    voting = peer_time(lambda: peer_cvaa(trees, table, 500))
    comparison_header()
    work = f"8,294 SMILES to six members and CVAA, k = 500, upload included ({peak.bytes / 1e9:.2f} GB)"
    comparison(work, SCRIPT, reading + building + voting, ours)

    def paper_table():
        for metric in METRICS:
            trees = script.trees(table, metric)
            for k in KS:
                peer_cvaa(trees, table, k)

    if full:
        theirs, peer = timed(paper_table)[0], SCRIPT
    else:
        others = peer_time(lambda: script.trees(table, "euclidean"))
        theirs, peer = building + 5 * others + 36 * voting, f"{SCRIPT}, scaled from two distances and the least k"
    ours, _ = timed(lambda: from_smiles(client, k=KS, metrics=METRICS))
    comparison("The paper's table: 6 distances × 6 values of k, CVAA", peer, reading + theirs, ours)

    sheet = sheet_of(client, result, "members.csv", folder).set_index("id")
    dataset, labels = client.upload(sheet, type="partitions").id, sheet.to_numpy().T
    for method, peer, run, cut in (
        ("cspa", "PyMetis", lambda: script.cspa(labels, 500), pairs_cut),
        ("hgpa", "Mt-KaHyPar", lambda: script.hgpa(labels, 500), edges_cut),
    ):
        theirs, parts = timed(run)
        ours, partitioned = job_time(deployment, Ensemble(dataset=dataset, k=500, methods=[method]))
        scores = partitioned["scores"][-1]
        work = f"{method.upper()} on those members (cut {scores['cut']:,}, largest part {scores['largest']})"
        peer += f" (cut {cut(Members.of(labels), parts):,}, largest part {np.bincount(parts).max()})"
        comparison(work, peer, theirs, ours)


def million(deployment, folder):
    client = deployment.client()
    header("items × 50 partitions of 10", "upload", "CVAA, MCLA and HBGF", "peak memory", "ARI to the planted")
    for n in (250_000, 1_000_000):
        labels, truth = noisy_members([n // 10] * 10, 50, noise=0.3, missing=0.05)
        names = pl.Series([None, *(f"c{label}" for label in range(10))])
        columns = {f"m{member}": names.gather(each + 1) for member, each in enumerate(labels)}
        pl.DataFrame({"id": np.arange(n), **columns}).write_csv(folder / "members.csv")
        with peak_memory(deployment) as peak:
            reading, dataset = timed(lambda: client.upload(folder / "members.csv", type="partitions").id)
            running, result = timed(
                lambda id=dataset: client.run(Ensemble(dataset=id, methods=["cvaa", "mcla", "hbgf"]))
            )
        agreement = ari(truth, np.array(result.clusters))
        row(f"{n:,}", seconds(reading), seconds(running), f"{peak.bytes / 1e9:.2f} GB", f"{agreement:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--only", choices=["molecules", "million"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.only != "million":
            with Deployment() as deployment:
                molecules(deployment, Path(folder), arguments.full)
            print()
        if arguments.only != "molecules":
            with Deployment() as deployment:
                million(deployment, Path(folder))


if __name__ == "__main__":
    main()
