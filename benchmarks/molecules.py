"""Butina and `pick`, beside RDKit and BitBIRCH: `python -m benchmarks.molecules [--full]`.

Both sides use 1,024-bit ECFP4 and a Tanimoto distance of 0.35. BitBIRCH is another, approximate method.
Without `--full`, its fingerprints' time is scaled from an eighth of them.
"""

import gzip
import sys
import tempfile
from pathlib import Path

import bblean
import numpy as np
from rdkit import Chem, DataStructs
from rdkit.ML.Cluster.Butina import ClusterData

from benchmarks.harness import comparison, comparison_header, header, job_time, peak_memory, row, seconds, timed
from benchmarks.peers.pick import MORGAN
from consensa.kinds.cluster import Cluster
from consensa.kinds.pick import Pick
from consensa_engine.chem import library
from testbed.data import SHARED_DATA
from testbed.servers import Deployment

LIBRARY = SHARED_DATA / "molecules" / "screening_library.smi.gz"
DISTANCE, SOME = 0.35, 20_000


def rdkit_fingerprints(smiles):
    return MORGAN.GetFingerprints([mol for mol in map(Chem.MolFromSmiles, smiles) if mol], numThreads=0)


def rdkit_butina(prints):
    """With a square array, which `ClusterData` takes faster and in less memory than the usual list."""
    square = np.zeros((len(prints), len(prints)))
    for index, one in enumerate(prints):
        apart = DataStructs.BulkTanimotoSimilarity(one, prints[:index], returnDistance=True)
        square[index, :index] = square[:index, index] = np.array(apart)
    return ClusterData(square, len(prints), DISTANCE, isDistData=True)


def butina(dataset):
    return Cluster(dataset=dataset.id, algorithm="butina", max_distance=DISTANCE)


def against_rdkit(server, lines, folder):
    """On molecules without salts, so that both sides cluster the same structures. Returns RDKit's parsing time."""
    plain = [line for line in lines if "." not in line][:SOME]
    client, path = server.client(), folder / "some.smi"
    for attempt in ("warm-up", "timed"):  # The files differ, since one that is stored already is not read again.
        path.write_text("\n".join([f"# {attempt}", *plain]))
        upload, dataset = timed(lambda: client.upload(path))
    ours, result = job_time(server, butina(dataset))
    parsing, prints = timed(lambda: rdkit_fingerprints([line.split()[0] for line in plain]))
    theirs, clusters = timed(lambda: rdkit_butina(prints))
    labels = np.array(result["clusters"])
    assert len(set(labels)) == len(clusters)
    assert all(len(set(labels[list(cluster)])) == 1 for cluster in clusters)
    comparison(f"Butina, {SOME:,} molecules, from fingerprints (equal clusters)", "RDKit", theirs, ours)
    comparison("the same from the SMILES file, upload included", "RDKit", parsing + theirs, upload + ours)
    return parsing


def whole_library(server, lines, parsing):
    smiles = [line.split()[0] for line in lines]
    measured = []
    with peak_memory(server) as peak:
        upload, dataset = timed(lambda: server.client().upload(LIBRARY))
    measured.append(("upload: parse, strip salts, make fingerprints", upload, peak.bytes))
    jobs = {
        "Butina": butina(dataset),
        "pick 1,000, one a cluster": Pick(dataset=dataset.id, count=1000),
        "pick 1,000, most diverse": Pick(dataset=dataset.id, count=1000, strategy="diverse"),
    }
    for name, spec in jobs.items():
        with peak_memory(server) as peak:
            measured.append((name, job_time(server, spec, 1)[0], peak.bytes))
    rows = [parsed.fingerprint for parsed in library.parse(smiles, False, "ecfp4", 1024) if not isinstance(parsed, str)]
    packed = np.frombuffer(bytearray().join(rows), np.uint8).reshape(len(rows), -1)
    birch, _ = timed(lambda: bblean.BitBirch(threshold=1 - DISTANCE).fit(packed).get_assignments())
    full = "--full" in sys.argv
    parsing = timed(lambda: rdkit_fingerprints(smiles))[0] if full else parsing * len(smiles) / SOME
    work = f"Butina, {dataset.n_items:,} molecules, from fingerprints"
    comparison(work, "BitBIRCH (bblean)", birch, measured[1][1])
    scaled = "" if full else f" (RDKit's parsing scaled from {SOME:,})"
    comparison("the same from the SMILES file", f"RDKit + BitBIRCH{scaled}", parsing + birch, upload + measured[1][1])
    print()
    header(f"work on {dataset.n_items:,} molecules", "time", "peak memory")
    for name, time, memory in measured:
        row(name, seconds(time), f"{memory / 1e9:.2f} GB")


def main():
    lines = gzip.decompress(LIBRARY.read_bytes()).decode().splitlines()
    comparison_header()
    with Deployment() as server, tempfile.TemporaryDirectory() as folder:
        whole_library(server, lines, against_rdkit(server, lines, Path(folder)))


if __name__ == "__main__":
    main()
