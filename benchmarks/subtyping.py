"""Subsets, trees, `compare`, validation, Cox models and gene sets beside their peers, at two sizes.

Ours is the whole job through `consensa.run`, on a dataset that has been read. The peers start from arrays.
"""

import tempfile
from functools import partial
from itertools import combinations
from pathlib import Path

import kmedoids
import numpy as np
import pandas as pd
from scipy import stats
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import AgglomerativeClustering, KMeans, SpectralClustering
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, euclidean_distances
from sklearn.neighbors import NearestCentroid, NearestNeighbors

import consensa
from benchmarks.harness import comparison, comparison_header, peer_time, r_value, timed
from benchmarks.peers.characterize import markers
from consensa import Assign, Characterize, Cluster, Compare, Consensus
from testbed.subtypes import nested

USUAL, GENES, SETS = 150, 5000, 3000
CONSENSUS_IN_R = """
arguments <- commandArgs(TRUE)
values <- matrix(readBin(arguments[1], "double", 1e8), as.integer(arguments[2]))
fit <- function(reps) ConsensusClusterPlus:::ccRun(
  top, 10, reps, pItem = 0.8, pFeature = 1, innerLinkage = "ward.D2", distance = "euclidean", clusterAlg = "hc",
  verbose = FALSE, corUse = "everything"
)
invisible(loadNamespace("ConsensusClusterPlus"))
choosing <- system.time(top <- values[order(-apply(values, 1, var))[1:1000], ])[[3]]
reps <- as.integer(arguments[3])
invisible(fit(2))
times <- sapply(c(2, reps), function(count) system.time(fit(count))[[3]])
cat(choosing + times[1] + (times[2] - times[1]) * (192 - 2) / (reps - 2))
"""
COX_IN_R = """
library(survival)
patients <- read.csv(commandArgs(TRUE))
work <- function() {
  outcome <- Surv(patients$os_months, patients$os_status)
  survfit(outcome ~ cluster, patients)
  survdiff(outcome ~ cluster, patients)
  anova(coxph(outcome ~ age + stage, patients), coxph(outcome ~ factor(cluster) + age + stage, patients))
}
cat(min(replicate(3, system.time(for (repeated in 1:5) work())[[3]])) / 5)
"""

run = partial(consensa.run, progress=False)


def ours(spec, repeats=2):
    return timed(lambda: run(spec), repeats)


def consensus_in_r(values, folder):
    """192 resamples of Ward's linkage on the 1,000 most variable genes; of many items, scaled up from 12."""
    values.tofile(folder / "values")
    return r_value(CONSENSUS_IN_R, folder / "values", values.shape[1], 12 if len(values) > 200 else 192)


def side_by_side(labelings):
    for first, second in combinations(labelings, 2):
        adjusted_rand_score(first, second)
    for other in labelings[1:]:
        table = pd.crosstab(labelings[0], other)
        rows, columns = linear_sum_assignment(table, maximize=True)
        matched = pd.Series(table.index[rows], table.columns[columns]).reindex(other).to_numpy()
        np.flatnonzero(matched != labelings[0])


def reruns(values, labels):
    by_spread = np.argsort(-stats.median_abs_deviation(values))
    ward = AgglomerativeClustering(3)
    labelings = [
        KMeans(3, n_init=10).fit_predict(values),
        kmedoids.fasterpam(euclidean_distances(values), 3).labels,
        SpectralClustering(3, affinity="nearest_neighbors").fit_predict(values),
        *(ward.fit_predict(values[:, by_spread[:count]]) for count in (250, 500, 1000, 2000)),
    ]
    side_by_side([labels, *labelings])


def standardized_placing(training, labels, cohort):
    top = np.argsort(-training.var(axis=0))[:1000]
    training = training[:, top]
    cohort = stats.zscore(cohort[:, top]) * training.std(axis=0) + training.mean(axis=0)
    components = PCA(20).fit(training)
    NearestNeighbors(n_neighbors=1).fit(training).kneighbors(cohort)
    return NearestCentroid().fit(components.transform(training), labels).predict(components.transform(cohort))


def all_markers(values, labels):
    return [pd.DataFrame(markers(values[labels == cluster], values[labels != cluster])) for cluster in range(3)]


def in_group_proportions(training, labels, cohort):
    """After clusterRepro's description, but with the neighbours found once."""
    top, rng = np.argsort(-training.var(axis=0))[:1000], np.random.default_rng(0)
    centroids = np.stack([stats.zscore(training[:, top])[labels == cluster].mean(axis=0) for cluster in range(3)])
    points = stats.zscore(stats.zscore(cohort[:, top]), axis=1)
    neighbours = (points @ points.T - 1e9 * np.eye(len(points))).argmax(axis=1)
    for _ in range(1000):
        placed = (points @ rng.permuted(centroids, axis=1).T).argmax(axis=1)
        np.bincount(placed, placed == placed[neighbours], 3) / np.maximum(np.bincount(placed, minlength=3), 1)
    all_markers(cohort, labels)


def overrepresented(values, labels, sets):
    sizes = np.array([len(members) for members in sets])
    for table in all_markers(values, labels):
        for sign in (1, -1):
            chosen = set((sign * table["effect_size"][table["fdr"] <= 0.05]).loc[lambda g: g > 0].nlargest(250).index)
            overlaps = np.array([len(chosen & members) for members in sets])
            stats.false_discovery_control(stats.hypergeom.sf(overlaps - 1, values.shape[1], sizes, len(chosen)))


def cox_case(n, folder):
    rng, clusters = np.random.default_rng(0), np.arange(n) % 3
    patients = pd.DataFrame({"age": rng.normal(60, 10, n).round(1), "stage": rng.choice(["I", "II", "III"], n)})
    patients = patients.assign(
        os_months=np.ceil(rng.exponential(30 / (1 + clusters))), os_status=rng.integers(2, size=n)
    )
    patients = patients.rename(index="p{}".format).rename_axis("id")
    points = pd.DataFrame(10.0 * clusters[:, None] + rng.normal(size=(n, 2)), patients.index, ["x", "y"])
    job, clinical = run(Cluster(dataset=points, k=3, algorithm="kmeans")), consensa.read(patients, type="annotations")
    patients.assign(cluster=clusters).to_csv(folder / "patients.csv")
    took, _ = ours(Characterize(job=job, annotations=clinical, covariates=["age", "stage"]), 3)
    comparison(
        f"Curves, log-rank and Cox: {n:,} patients", "R's survival", r_value(COX_IN_R, folder / "patients.csv"), took
    )


def cases(times, folder):
    n, rng = USUAL * times, np.random.default_rng(0)
    (table, labels), (other, _) = nested(rng, n, GENES), nested(rng, n, GENES)
    values, dataset, cohort = table.to_numpy(), consensa.read(table), consensa.read(3 * other + 7)
    size, whole = f"{n:,} × {GENES:,}", run(Consensus(dataset=dataset, k=2))

    in_r = {groups: consensus_in_r(values[np.isin(labels, groups)], folder) for groups in ((0, 1, 2), (0, 1), (0,))}
    took, _ = ours(Consensus(dataset=dataset, within=whole, within_clusters=[1]))
    comparison(f"Two thirds of {size}", "ConsensusClusterPlus", in_r[0, 1], took)
    took, tree = ours(Consensus(dataset=dataset, k=2, recursive=True))
    assert tree.k == 3
    comparison(f"A tree of five groups: {size}", "the same, on each", sum(in_r.values()) + 2 * in_r[0,], took)

    jobs = [run(Cluster(dataset=dataset, k=k, preprocess={"top_features": 200})) for k in range(2, 7)]
    theirs = peer_time(partial(side_by_side, [np.array(job.clusters) for job in jobs]))
    comparison(f"`compare`, five jobs: {n:,} items", "scikit-learn, pandas", theirs, ours(Compare(jobs=jobs), 3)[0])
    took, _ = ours(Compare(jobs=[run(Cluster(dataset=dataset, k=3))]), 1)
    comparison(f"`compare`, seven reruns: {size}", "scikit-learn", peer_time(partial(reruns, values, labels)), took)

    model = run(Consensus(dataset=dataset, k=3))
    took, placed = ours(Assign(dataset=cohort, model=model, standardize=True))
    theirs = peer_time(partial(standardized_placing, values, labels, other.to_numpy()))
    comparison(f"`assign` with `standardize`: {size}", "scikit-learn", theirs, took)
    theirs = peer_time(partial(in_group_proportions, values, labels, other.to_numpy()))
    comparison(f"Reproduction and markers: {size}", "NumPy, SciPy", theirs, ours(Characterize(job=placed))[0])

    sets = [set(rng.choice(GENES, rng.integers(10, 200), replace=False).tolist()) for _ in range(SETS * times)]
    lines = ("\t".join([f"set{number}", "na", *map("g{}".format, members)]) for number, members in enumerate(sets))
    (folder / "sets.gmt").write_text("\n".join(lines))
    took, _ = ours(Characterize(job=model, gene_sets=consensa.read(folder / "sets.gmt")))
    theirs = peer_time(partial(overrepresented, values, labels, sets))
    comparison(f"{len(sets):,} gene sets and markers: {size}", "SciPy", theirs, took)
    cox_case(500 * times, folder)


def main():
    comparison_header()
    with tempfile.TemporaryDirectory() as folder:
        for times in (1, 10):
            cases(times, Path(folder))


if __name__ == "__main__":
    main()
