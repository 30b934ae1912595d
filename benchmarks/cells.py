"""From a file of raw counts to clusters, beside scanpy's standard recipe. Then the jobs that build on them.

    python -m benchmarks.cells [CELLS [GENES]] [--only ours|scanpy|after]

Each side runs in a process of its own, which first warms itself on 10,000 cells. Its memory is that process's peak.
The generated files are kept in the folder for temporary files.
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.harness import header, ratio, row, seconds, timed

WARMING_CELLS = 10_000
"""Enough for scanpy to take, and so to compile, the approximate search for neighbours that it uses on many cells."""


def generated(n_cells, n_genes):
    """An h5ad, and the cells' types."""
    path = Path(tempfile.gettempdir(), f"consensa-cells-{n_cells}-{n_genes}.h5ad")
    if not path.with_suffix(".npy").exists():
        import anndata

        from testbed.cells import cell_counts

        counts, types = cell_counts(n_cells, n_genes)
        anndata.AnnData(counts).write_h5ad(path)
        np.save(path.with_suffix(".npy"), types)
    return path, np.load(path.with_suffix(".npy"))


def ours(path):
    import consensa

    return consensa.run(consensa.Consensus(dataset=path), progress=False).clusters


def scanpy(path):
    """The steps of its clustering tutorial, without quality control, doublets or UMAP."""
    import scanpy as sc

    adata = sc.read_h5ad(path)
    sc.pp.normalize_total(adata)
    sc.pp.log1p(adata)
    sc.pp.highly_variable_genes(adata, n_top_genes=2000)
    sc.tl.pca(adata)
    sc.pp.neighbors(adata)
    sc.tl.leiden(adata, flavor="igraph", n_iterations=2)
    return adata.obs["leiden"].cat.codes.to_numpy()


def peak_bytes():
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def measured(side, warming, path):
    warnings.simplefilter("ignore")
    side(warming)
    began = time.perf_counter()
    labels = side(path)
    return time.perf_counter() - began, peak_bytes(), labels


def afterwards(warming, path):
    import consensa

    for file in (warming, path):
        cells = consensa.read(file)
        result = consensa.run(consensa.Consensus(dataset=cells), progress=False)
        specs = [consensa.Characterize(job=result), consensa.Assign(dataset=cells, model=result)]
        times = {spec.kind: timed(lambda spec=spec: consensa.run(spec, progress=False))[0] for spec in specs}
        times["the report"], report = timed(lambda result=result: result.file("report.html"))
    return times, len(report), peak_bytes()


def apart(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("cells", nargs="?", type=int, default=100_000)
    parser.add_argument("genes", nargs="?", type=int, default=20_000)
    parser.add_argument("--only", nargs="+", default=["ours", "scanpy", "after"])
    given = parser.parse_args()
    (warming, _), (path, types) = (apart(generated, count, given.genes) for count in (WARMING_CELLS, given.cells))
    runs = {
        side.__name__: apart(measured, side, warming, path) for side in (ours, scanpy) if side.__name__ in given.only
    }

    from sklearn.metrics import adjusted_rand_score

    header(f"{given.cells:,} cells × {given.genes:,} genes", "time", "peak memory", "clusters", "ARI")
    for name, (taken, memory, labels) in runs.items():
        row(
            name,
            seconds(taken),
            f"{memory / 1e9:.2f} GB",
            len(set(labels)),
            f"{adjusted_rand_score(types, labels):.3f}",
        )
    if len(runs) == 2:
        row("ratio", *(ratio(runs["scanpy"][figure], runs["ours"][figure]) for figure in (0, 1)), "", "")
    if "after" in given.only:
        times, report_bytes, memory = apart(afterwards, warming, path)
        print(*(f"{name}: {seconds(taken)}" for name, taken in times.items()), sep=", ")
        print(f"The report has {report_bytes / 1e6:.1f} MB. The peak memory was {memory / 1e9:.2f} GB.")


if __name__ == "__main__":
    main()
