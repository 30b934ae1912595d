"""Butina's clusters without the n × n matrix that RDKit's need, and the centres of the largest."""

import time

import numpy as np
import pandas as pd
from rdkit import Chem, DataStructs, rdBase
from rdkit.Chem import rdFingerprintGenerator
from rdkit.Chem.MolStandardize.rdMolStandardize import LargestFragmentChooser

NAME = "RDKit, and Butina's clusters by NumPy's matrix products; over 20,000 molecules, scaled from that many"
MAIN = "picks.csv"
MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=1024)
MOST = 20_000

rdBase.DisableLog("rdApp.*")


def read_smiles(path, most):
    """The ids and the fingerprints, without salts."""
    ids, molecules, largest = [], [], LargestFragmentChooser()
    for smiles, id in map(str.split, path.read_text().splitlines()[:most]):
        if molecule := Chem.MolFromSmiles(smiles):
            ids.append(id)
            molecules.append(largest.choose(molecule) if "." in smiles else molecule)
    return ids, MORGAN.GetFingerprints(molecules, numThreads=0)


def bit_table(prints):
    packed = np.frombuffer(b"".join(map(DataStructs.BitVectToBinaryText, prints)), np.uint8)
    return np.unpackbits(packed).reshape(len(prints), -1).astype(np.float32)


def neighbours(table, similarity):
    counts, pairs = table.sum(axis=1) * np.float32(similarity / (1 + similarity)), []
    for top in range(0, len(table), 512):
        shared = table[top : top + 512] @ table[top:].T
        shared -= counts[top:]
        candidates = top + np.array(np.divmod(np.flatnonzero(shared >= counts[top : top + 512, None]), shared.shape[1]))
        pairs.append(candidates[:, candidates[0] < candidates[1]])
    first, second = np.hstack([*pairs, *(pair[::-1] for pair in pairs)])
    return np.split(second[np.argsort(first)], np.cumsum(np.bincount(first, minlength=len(table)))[:-1])


def growth(path, most, quadratic):
    """From `most` molecules to the whole file, if this share of the time is quadratic and the rest linear."""
    times = max(path.read_text().count("\n") / most, 1)
    return times + (times**2 - times) * quadratic


def run(paths, out, _):
    began = time.perf_counter()
    ids, prints = read_smiles(paths[0], MOST)
    table, before = bit_table(prints), time.perf_counter()
    near = neighbours(table, 0.65)
    comparing = time.perf_counter() - before
    free, sizes = np.ones(len(ids), bool), {}
    for item in np.argsort([len(of_item) for of_item in near], kind="stable")[::-1]:
        if free[item]:
            sizes[ids[item]] = 1 + free[near[item]].sum()
            free[item] = free[near[item]] = False
    picks = pd.Series(sizes, name="cluster_size").nlargest(min(len(ids) // 10, 96))
    picks.to_csv(out / MAIN, index_label="id")
    return growth(paths[0], MOST, comparing / (time.perf_counter() - began))
