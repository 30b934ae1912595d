"""Predicting with the plain model of `contact_model`'s peer, and scoring each chain against its structure."""

import pandas as pd

from benchmarks.peers.contact_model import pairs_of, precision, read, trained

NAME = "gemmi, SciPy and one MLP of scikit-learn's, in one stage; scaled from 8 chains"
MAIN = "chains.csv"


def prepare(paths):
    return trained(map(pairs_of, read(paths[0], most=1)[0].values()))


def run(paths, out, network):
    files, factor = read(paths[0])
    precisions = {stem: precision(network, *pairs_of(chain_files)) for stem, chain_files in files.items()}
    pd.Series(precisions, name="top_L/5_long").to_csv(out / MAIN)
    return factor
