"""Uploading a TSV through the server, storing included, beside `pandas.read_csv` of the same file.

`--full` adds a table ten times the size, to show that time and memory grow linearly.
`--smoke` only checks that this runs.
"""

import sys
import time

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.harness import header, peak_memory, row, seconds, timed, unused_name
from testbed.servers import Deployment

FORMS = {
    "3 decimals": lambda values: values.round(3),
    "17 digits": lambda values: values,
    "counts": lambda values: (2**values).astype(int),
    "a third missing": lambda values: np.where(values > 7.14, values.round(3), np.nan),
}


def write_table(path, n_rows, n_columns, form):
    rng, step = np.random.default_rng(0), 2**22 // n_columns
    with path.open("wb") as file:
        for start in range(0, n_rows, step):
            values = rng.normal(8, 2, (min(step, n_rows - start), n_columns))
            values = FORMS[form](values)
            frame = pl.DataFrame(values, schema=[f"S{column}" for column in range(n_columns)], orient="row")
            ids = pl.Series("id", [f"G{start + index}" for index in range(len(values))])
            frame.insert_column(0, ids).write_csv(file, separator="\t", include_header=not start)


def measure(n_rows, n_columns, form, items):
    """On a server of its own, so that no memory is left from another table."""
    with Deployment() as deployment:
        client, path = deployment.client(), deployment.folder / "table.tsv"
        write_table(path, 2_000, 1_000, "3 decimals")
        client.upload(path)  # So that the libraries are loaded.
        with peak_memory(deployment) as idle:
            time.sleep(0.2)
        write_table(path, n_rows, n_columns, form)
        with peak_memory(deployment) as peak:
            dataset = client.upload(path, items=items)
        assert dataset.n_items * dataset.n_features == n_rows * n_columns
        theirs, _ = timed(lambda: pd.read_csv(path, sep="\t", index_col=0).shape, 3)
        ours, _ = timed(lambda: client.upload(path, items=items, filename=unused_name(path)), 3)
    memory = (peak.bytes - idle.bytes) / (8 * n_rows * n_columns)
    table = f"{n_rows:,} × {n_columns:,}, {form}"
    row(table, items, seconds(theirs), seconds(ours), f"{theirs / ours:.2f}×", f"{memory:.1f}×")


def main():
    cases = [
        (20_000, 1_000, "3 decimals", "columns"),
        (20_000, 1_000, "3 decimals", "rows"),
        (20_000, 1_000, "17 digits", "columns"),
        (20_000, 1_000, "counts", "columns"),
        (20_000, 1_000, "a third missing", "columns"),
        (1_000_000, 10, "3 decimals", "rows"),
        (1_000, 20_000, "3 decimals", "rows"),
        (1_000, 20_000, "3 decimals", "columns"),
    ]
    if "--full" in sys.argv:
        cases.append((200_000, 1_000, "3 decimals", "columns"))
    if "--smoke" in sys.argv:
        cases = [(n_rows // 20, max(n_columns // 20, 10), *rest) for n_rows, n_columns, *rest in cases]
    header("table", "items", "pandas", "upload", "ratio", "memory over the array's")
    for case in cases:
        measure(*case)


if __name__ == "__main__":
    main()
