"""`undersample` against imbalanced-learn, and its memory on 1.5 million rows.

--full runs ClusterCentroids whole. --accuracy cross-validates the strategies on three real tables instead.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from imblearn.under_sampling import ClusterCentroids, NearMiss
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator
from sklearn.datasets import load_digits, make_classification

from benchmarks.contacts import CHAINS, read_chains
from benchmarks.harness import (
    comparison,
    comparison_header,
    header,
    job_time,
    peak_memory,
    peer_time,
    row,
    seconds,
    timed,
)
from consensa.kinds.undersample import Undersample
from consensa_engine.protein.features import inputs
from consensa_engine.protein.residues import PROPERTIES
from testbed.data import SHARED_DATA
from testbed.servers import Deployment

SEEDS = range(5)
"""On a small table, one draw's luck is larger than any strategy's effect."""


def upload(client, values, classes):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.parquet")
        pl.from_numpy(values).with_columns(label=classes).write_parquet(path, compression="uncompressed")
        return client.upload(path, items="rows").id


def speed(deployment):
    comparison_header()
    for width, minority in ((120, 0.022), (30, 0.1)):
        values, classes = make_classification(100_000, width, n_informative=15, weights=[1 - minority], random_state=0)
        ours, _ = job_time(deployment, Undersample(dataset=upload(deployment.client(), values, classes)))
        work = f"100,000 × {width}, {classes.mean():.1%} minority, to 4:1"
        theirs = peer_time(partial(NearMiss(sampling_strategy=0.25).fit_resample, values, classes))
        comparison(work, "NearMiss", theirs, ours)
        part = len(values) if "--full" in sys.argv else 25_000
        centroids = ClusterCentroids(sampling_strategy=0.25, random_state=0)
        theirs = peer_time(partial(centroids.fit_resample, values[:part], classes[:part]))
        peer = "ClusterCentroids" + (f", on only {part:,} of the rows" if part < len(values) else "")
        comparison(work, peer, theirs, ours)


def memory(deployment):
    random, client = np.random.default_rng(0), deployment.client()
    classes = (random.random(1_500_000) < 0.022).astype(np.int8)
    with peak_memory(deployment) as reading:
        dataset = upload(client, random.standard_normal((len(classes), 120), np.float32), classes)
    with peak_memory(deployment) as running:
        took, _ = timed(lambda: client.run(Undersample(dataset=dataset)))
    print()
    header("work", "time", "peak of the upload", "peak of the job")
    row("1,500,000 × 120", seconds(took), f"{reading.bytes / 1e9:.2f} GB", f"{running.bytes / 1e9:.2f} GB")


def real_tables():
    values, digits = load_digits(return_X_y=True)
    yield "Digits: 8 against the rest", values, digits == 8
    compounds = pl.read_csv(SHARED_DATA / "molecules/chembl_11_classes.csv")
    morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=128)
    bits = np.array([morgan.GetFingerprintAsNumPy(Chem.MolFromSmiles(smiles)) for smiles in compounds["smiles"]])
    yield "ChEMBL: dopamine D3 against the rest", bits, (compounds["activity_class"] == "Dopamine_D3").to_numpy()
    chains = read_chains([entry["id"] for entry in CHAINS if entry["set"] == "domain"])
    features = inputs(chains, PROPERTIES, True, lambda _: None).central
    known = np.flatnonzero(features.pairs.contacts >= 0)
    yield "Residue pairs of 28 domains", features(known), features.pairs.contacts[known]


def accuracy(deployment):
    client = deployment.client()
    header("table", "rows", "imbalance", "random", "even", "LDLD", "MDMD", "density", "distance")
    for name, values, classes in real_tables():
        dataset = upload(client, values, classes)
        results = [client.run(Undersample(dataset=dataset, compare=True, seed=seed)) for seed in SEEDS]
        random, *others = zip(*(result.comparison for result in results), strict=True)
        precision, error = np.mean([(each.average_precision, each.average_precision_error) for each in random], axis=0)
        gains = [np.array([(each.gain_over_random, each.gain_error) for each in other]).T for other in others]
        row(
            name,
            f"{len(values):,}",
            f"{(len(classes) - classes.sum()) / classes.sum():.0f}:1",
            f"{precision:.3f} ± {error:.3f}",
            *(f"{gain.mean():+.3f} ± {np.linalg.norm(errors) / len(SEEDS):.3f}" for gain, errors in gains),
        )


if __name__ == "__main__":
    with Deployment() as deployment:
        for benchmark in [accuracy] if "--accuracy" in sys.argv else [speed, memory]:
            benchmark(deployment)
