"""The plain contact predictor: profile windows and a shrunk inverse covariance, into one stage of scikit-learn's MLP.

It has no second stage, no predictor for profiles alone and no search for families, so it does less than a job.
"""

import gzip
import tarfile
from collections import defaultdict

import gemmi
import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import inv
from scipy.spatial.distance import cdist
from sklearn.neural_network import MLPClassifier

NAME = "gemmi, SciPy and scikit-learn's MLP, in one stage; scaled from 8 chains"
MAIN = "chains.csv"

CODES = np.full(256, 20)
CODES[list(b"ARNDCQEGHILKMFPSTWYV")] = range(20)


def read(path, most=8):
    """At most `most` chains, evenly spaced, as texts by suffix; and the factor from them to all."""
    files = defaultdict(dict)
    with tarfile.open(path) as archive:
        for entry in archive:
            stem, suffix, _ = entry.name.split(".")
            files[stem][suffix] = entry

        def texts(entries):
            return {name: gzip.decompress(archive.extractfile(each).read()).decode() for name, each in entries.items()}

        chosen = list(files)[:: -(-len(files) // most)]
        return {stem: texts(files[stem]) for stem in chosen}, len(files) / len(chosen)


def couplings(fasta):
    rows = ["".join(record.splitlines()[1:]).encode() for record in fasta.split(">")[1:]]
    codes = CODES[np.array([list(row) for row in rows])]
    one_hot, length = np.eye(21, dtype=np.float32)[codes], codes.shape[1]
    flat = one_hot.reshape(len(rows), -1)
    weights = (1 / (flat @ flat.T >= 0.8 * length).sum(axis=1)).astype(np.float32)
    share, flat = weights / weights.sum(), one_hot[..., :20].reshape(len(rows), -1)
    centred = (flat - share @ flat) * np.sqrt(share)[:, None]
    covariance = centred.T @ centred
    covariance[np.diag_indices_from(covariance)] += 4.5 / np.sqrt(weights.sum())
    blocks = inv(covariance.T, overwrite_a=True, check_finite=False, assume_a="pos").T.reshape(length, 20, length, 20)
    norms = np.sqrt(np.einsum("iajb,iajb->ij", blocks, blocks)) * (1 - np.eye(length))
    corrected = (norms - np.outer(norms.mean(axis=0), norms.mean(axis=0)) / norms.mean()) * (1 - np.eye(length))
    return corrected / corrected.std()


def pairs_of(files):
    """Each pair's features, whether it is a contact and whether it is of long range; and the chain's length."""
    lines = [words for words in map(str.split, files["pssm"].splitlines()) if len(words) > 41 and words[0].isdigit()]
    profile = np.array([words[2:22] for words in lines], np.float32) / 6
    i, j = np.triu_indices(len(profile), 6)
    windows = sliding_window_view(np.pad(profile, ((5, 5), (0, 0))), 11, axis=0).reshape(len(profile), -1)
    squares = sliding_window_view(np.pad(couplings(files["fasta"]), 4), (9, 9))[i, j].reshape(len(i), -1)
    features = np.column_stack([windows[i], windows[j], squares.astype(np.float32), np.log(j - i, dtype=np.float32)])
    residues = gemmi.read_pdb_string(files["pdb"])[0][0]
    places = [(each.find_atom("CB", "*") or each.find_atom("CA", "*") or each[0]).pos.tolist() for each in residues]
    return features, cdist(places, places)[i, j] < 8, j - i >= 24, len(profile)


def trained(chains):
    random, tables = np.random.default_rng(0), []
    for features, contacts, *_ in chains:
        kept = contacts | (random.random(len(contacts)) < 4 * contacts.mean())
        tables.append((features[kept], contacts[kept]))
    features, contacts = map(np.concatenate, zip(*tables, strict=True))
    network = MLPClassifier((64,), batch_size=256, learning_rate_init=0.004, random_state=0)
    for _ in range(4):
        network.partial_fit(features, contacts, classes=[False, True])
    return network


def precision(network, features, contacts, long, length):
    return contacts[long][np.argsort(-network.predict_proba(features)[long, 1])[: length // 5]].mean()


def run(paths, out, _):
    files, factor = read(paths[0])
    chains, precisions = {stem: pairs_of(chain_files) for stem, chain_files in files.items()}, {}
    for fold in range(min(5, len(chains))):
        held_out = list(chains)[fold::5]
        network = trained([chain for stem, chain in chains.items() if stem not in held_out])
        precisions |= {stem: precision(network, *chains[stem]) for stem in held_out}
    pd.Series(precisions, name="top_L/5_long").to_csv(out / MAIN)
    return factor
