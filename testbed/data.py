"""Inputs for tests and benchmarks, and reading what a job made."""

import io
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parents[1]
SHARED_DATA = ROOT.parent / "shared" / "data"


def planted(sizes, features, separation=3.0, seed=0):
    """Gaussian clusters of unit spread, whose centres differ by about `separation` in each feature, and the labels."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    centres = rng.normal(size=(len(sizes), features)) * separation / np.sqrt(2)
    return centres[labels] + rng.normal(size=(len(labels), features)), labels


def upload_file(client, content, filename="table.csv", **options):
    """The dataset made from a file that holds this text, or these bytes."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, filename).write_bytes(content.encode() if isinstance(content, str) else content)
        return client.upload(Path(folder, filename), **options)


def upload_fasta(client, sequences):
    return upload_file(client, "".join(f">{id}\n{letters}\n" for id, letters in sequences.items()), "peptides.fasta")


def file_of(client, result, name, folder):
    return client.download(result, name, folder).read_bytes()


def sheet_of(client, result, name, folder):
    """A CSV file of a job, with its ids as text."""
    content = io.BytesIO(file_of(client, result, name, folder))
    return pd.read_csv(content, dtype={"id": str}, keep_default_na=False, na_values=[""])
