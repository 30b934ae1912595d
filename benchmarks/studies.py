"""Views, batches, NMF and mixed tables beside their peers: `python -m benchmarks.studies [PART ...]`.

The parts are views, batches, nmf, gower and calibration. Ours runs in this process, on a dataset that is already read.
"""

import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import chi2
from sklearn.metrics import adjusted_rand_score

import consensa
from benchmarks.harness import comparison, comparison_header, header, peer_timed, r_value, ratio, row, seconds, timed
from consensa import Cluster, Consensus
from consensa_engine.cluster.nmf import factorise
from consensa_engine.preprocess.combat import fit_combat
from consensa_engine.runtime.threads import using_threads
from testbed.data import SHARED_DATA
from testbed.studies import batched, omics, patients, without_some

BENCHMARK = SHARED_DATA / "benchmark"
_READ = "x <- read.csv(commandArgs(TRUE)[1], row.names = 1, stringsAsFactors = TRUE); "


def run(spec):
    return consensa.run(spec, progress=False)


def job_timed(spec, repeats=3):
    run(spec)
    return timed(partial(run, spec), repeats)


def in_r(script, frame, *arguments):
    """The number that the script prints, with the frame as `x`."""
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(Path(folder, "x.csv"))
        return r_value(_READ + script, Path(folder, "x.csv"), *arguments)


def log_rank(labels, known):
    script = "cat(survival::survdiff(survival::Surv(time, event) ~ cluster, x)$chisq)"
    groups = len(set(labels))
    return f"p = {chi2.sf(in_r(script, known.assign(cluster=labels)), groups - 1):.2g}" if groups > 1 else "no test"


def views():
    from benchmarks.peers.fusion import fused_labels

    sets = {}
    for path in sorted((BENCHMARK / "multiomics").glob("*.labels.csv")):
        name = path.name.partition(".")[0]
        files = sorted(path.parent.glob(f"{name}.*.csv.gz"))
        frames = {file.name.split(".")[1]: pd.read_csv(file, index_col=0) for file in files}
        sets[f"`{name}`"] = frames, pd.read_csv(path, index_col=0)
    for n in (150, 1500):
        frames = omics(np.arange(n) % 4, strength=0.6)
        sets[f"generated, {n:,}"] = frames, pd.DataFrame({"class": np.arange(n) % 4}, frames["rna"].index)
    header("set", "samples", "our k", "ARI or log-rank", "snfpy's k", "ARI or log-rank", "ours", "snfpy", "ratio")
    for name, (frames, known) in sets.items():
        ours, result = job_timed(
            Consensus(views={view: consensa.read(each, items="rows") for view, each in frames.items()})
        )
        theirs, labels = peer_timed(
            partial(fused_labels, [each.loc[result.ids].to_numpy() for each in frames.values()])
        )
        known, cells = known.loc[result.ids], []
        for clusters in (result.clusters, labels):
            score = (
                log_rank(clusters, known) if "time" in known else f"{adjusted_rand_score(known['class'], clusters):.2f}"
            )
            cells += [len(set(clusters)), score]
        row(name, f"{result.n_items:,}", *cells, seconds(ours), seconds(theirs), ratio(theirs, ours))


def batches():
    script = (
        "v <- t(as.matrix(x[names(x) != 'batch'])); invisible(loadNamespace('sva')); "
        "cat(min(replicate(2, system.time(suppressMessages(sva::ComBat(v, x$batch)))[['elapsed']])))"
    )
    comparison_header()
    for each in (32, 320):
        table = batched([each] * 4, np.arange(4 * each) % 3, features=5000)
        values = np.ascontiguousarray(table.drop(columns="batch"))
        ours, _ = timed(lambda: fit_combat(values, list(table.batch)).apply(values), 3)  # noqa: B023
        theirs = in_r(script, table)
        comparison(f"ComBat: {len(table):,} × 5,000 in 4 batches", "`sva::ComBat`", theirs, ours)
        whole, _ = job_timed(Consensus(dataset=consensa.read(table, items="rows"), preprocess={"batch": "batch"}), 2)
        comparison("the same, and the default `consensus`", "`sva::ComBat` alone", theirs, whole)


def nmf():
    script = (
        "suppressMessages(library(NMF)); v <- t(as.matrix(x)); a <- as.integer(commandArgs(TRUE)[2:3]); "
        "invisible(nmf(v[1:20, ], 2, 'brunet')); runs <- sapply(seq_len(a[2]), function(seed) { "
        "time <- system.time(fit <- nmf(v, a[1], 'brunet', seed = seed)); c(time[['elapsed']], deviance(fit)) }); "
        "writeLines(format(c(mean(runs[1, ]), min(runs[2, ])), digits = 12), commandArgs(TRUE)[4]); cat(0)"
    )
    golub = pd.read_csv(BENCHMARK / "bulk/ds_golub_1999_v1.csv.gz", index_col=0)
    rng = np.random.default_rng(0)
    larger = pd.concat([golub] * 10, ignore_index=True) * rng.lognormal(0, 0.3, (720, golub.shape[1]))
    factorise(golub.to_numpy(float), 2)
    header("table", "k", "runs", "R's `NMF`, a run", "ours", "ratio", "our least divergence / R's")
    for table, k, runs in ((golub, 2, 5), (golub, 3, 5), (golub, 5, 5), (larger, 3, 2)):
        with tempfile.TemporaryDirectory() as folder:
            in_r(script, table, k, runs, Path(folder, "out"))
            theirs, divergence = np.loadtxt(Path(folder, "out"))
        with using_threads(1):
            total, fits = timed(partial(factorise, np.ascontiguousarray(table, float), k, runs), 2)
        ours, least = total / runs, min(fit.divergence for fit in fits)
        shape = f"{table.shape[1]:,} × {len(table)}"
        row(shape, k, runs, seconds(theirs), seconds(ours), ratio(theirs, ours), f"{least / divergence:.5f}")
    for spec in (Cluster, Consensus):
        elapsed, _ = timed(partial(run, spec(dataset=consensa.read(golub, items="rows"), algorithm="nmf")))
        print(f"`{spec.__name__.lower()}` at its defaults: {seconds(elapsed)}")


def gower():
    script = (
        "x$stage <- ordered(x$stage); library(cluster); cat(min(replicate(2, system.time("
        "pam(daisy(x, 'gower'), 3, pamonce = 5))[['elapsed']])))"
    )
    comparison_header()
    for n in (500, 5000):
        table = patients(np.arange(n) % 3, fidelity=0.7)
        table.loc[::20, "bmi"] = np.nan
        ours, _ = job_timed(Cluster(dataset=consensa.read(table), metric="gower", algorithm="pam", k=3))
        comparison(f"Gower and PAM: {n:,} × 7, with gaps", "`daisy` and `pam`", in_r(script, table), ours)


def calibration(sets=40):
    def in_views(lacking, seed):
        return Consensus(views=without_some(omics(np.zeros(100, int), seed), lacking, seed))

    def in_batches(sizes, as_counts, seed):
        return Consensus(dataset=batched(sizes, seed=seed, as_counts=as_counts), preprocess={"batch": "batch"})

    families = {
        "four views": partial(in_views, 0),
        "four views, of which three lack 30% of the items": partial(in_views, 0.3),
        "batches of 20, 20 and 20": partial(in_batches, (20, 20, 20), False),
        "the same, as counts": partial(in_batches, (20, 20, 20), True),
        "batches of 60, 12, 4 and 2": partial(in_batches, (60, 12, 4, 2), False),
        "the same, as counts ": partial(in_batches, (60, 12, 4, 2), True),
        "independent mixed columns": lambda seed: Consensus(
            dataset=patients(np.zeros(150, int), seed, fidelity=0), metric="gower"
        ),
    }
    header("noise", f"sets of {sets} with k above 1")
    for name, spec_of in families.items():
        row(name.strip(), sum(run(spec_of(seed)).k > 1 for seed in range(100, 100 + sets)))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {part.__name__: part for part in (views, batches, nmf, gower, calibration)}
    for name in sys.argv[1:] or parts:
        parts[name]()
        print()
