"""Mean Z-scales by a look-up table, which is many times faster than peptides.py."""

import numpy as np
import pandas as pd

from benchmarks.peers.compare_descriptors import published

NAME = "NumPy and pandas"
MAIN = "encoded.csv"


def run(paths, out, _):
    records = [record.split("\n", 1) for record in paths[0].read_text().split(">")[1:]]
    sequences, scales = [body.replace("\n", "") for _, body in records], published("z-scales-5")
    lookup, lengths = np.zeros((128, 5)), np.array(list(map(len, sequences)))
    lookup[list(map(ord, scales.index))] = scales
    sums = np.add.reduceat(lookup[np.frombuffer("".join(sequences).encode(), np.uint8)], lengths.cumsum() - lengths)
    pd.DataFrame(sums / lengths[:, None], [header.split()[0] for header, _ in records], scales.columns).to_csv(
        out / MAIN
    )
