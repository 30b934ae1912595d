"""Three conditions of the same genes, on different scales and with different samples."""

import numpy as np
import pandas as pd

from consensa.kinds.pleiotropy import Pleiotropy

PLANTED = [f"gene{n}" for n in range(5)]


def conditions(n_genes=300, seed=0):
    """Genes × samples. `PLANTED` are raised in lung alone; liver is unlogged, and brain is in another unit."""
    rng = np.random.default_rng(seed)
    ids, level = [f"gene{n}" for n in range(n_genes)], rng.normal(8, 2, n_genes)
    level[: len(PLANTED)] = 6
    frames = {
        name: pd.DataFrame(level[:, None] + rng.normal(0, 0.3, (n_genes, count)), ids).add_prefix(name)
        for name, count in (("liver", 12), ("brain", 20), ("lung", 9))
    }
    frames["lung"].loc[PLANTED] += 4
    return {"liver": 2 ** frames["liver"], "brain": 1000 * frames["brain"] - 50, "lung": frames["lung"][::-1]}


def uploaded(client, frames):
    return [client.upload(frame.rename_axis("id"), filename=f"{name}.csv").id for name, frame in frames.items()]


def example(client):
    return Pleiotropy(datasets=uploaded(client, conditions()))
