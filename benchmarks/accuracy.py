"""The default answer on the public sets with known classes, beside its peers.

    python -m benchmarks.accuracy [--part ours|shuffled|peers|tuning] [--spectrum RSCRIPT]

We get each file as it is. The peers get our prepared values, of at most 500 items. Spectrum is on conda-forge as
`r-spectrum`; `--spectrum` names that environment's Rscript. ARIs are averaged within each study, then over studies.
"""

import argparse
import subprocess
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph

import consensa
from benchmarks.harness import header, row
from consensa.working_sizes import WIDE
from consensa_engine.preprocess.automatic import Named, complete
from consensa_engine.preprocess.fitting import fit_transform
from testbed.calibration import shuffled_job
from testbed.data import SHARED_DATA

FOLDER = SHARED_DATA / "benchmark"
PEER_ITEMS = 500
R_PEERS = {
    ("average", "pac"): "ConsensusClusterPlus, average + Pearson, lowest PAC",
    ("average", "delta"): "the same, by delta area",
    ("kmeans", "pac"): "ConsensusClusterPlus, k-means, lowest PAC",
    ("kmeans", "delta"): "the same, by delta area",
    ("mclust", "bic"): "mclust on ten components",
    ("spectrum", "eigengap"): "Spectrum",
}
PREPARATIONS = [
    {},
    {"top_features": 500},
    {"top_features": 2000},
]


def index():
    sets = pd.read_csv(FOLDER / "INDEX.csv").query("family != 'multiomics'").set_index("name")
    sets["group"] = np.where(sets.label_kind == "synthetic", "shapes", "real")
    sets.loc[sets.label_kind.str.startswith("null"), "group"] = "null"
    sets["wide"] = sets.features.astype(int) >= WIDE
    return sets


def classes_of(name, sets):
    return pd.factorize(pd.read_csv(FOLDER / sets.family[name] / f"{name}.labels.csv")["class"])[0]


def ari(classes, labels):
    return adjusted_rand_score(classes[classes >= 0], np.asarray(labels)[classes >= 0])


def by_study(scores, sets):
    """From a score for each set, or a frame of several, to the mean in each study."""
    return scores.groupby((sets.family + "/" + sets.study)[scores.index]).mean()


def run(name, sets, **options):
    table = consensa.read(FOLDER / sets.family[name] / f"{name}.csv.gz", items="rows")
    return consensa.run(consensa.Consensus(dataset=table, **options), progress=False)


def ours(sets):
    header("set", "classes", "k", "evidence", "ARI", "k at another seed")
    rows = {}
    for name in sets.index:
        result = run(name, sets)
        other = run(name, sets, seed=1).k if sets.group[name] == "real" else ""
        score = ari(classes_of(name, sets), result.clusters)
        rows[name] = {"ari": score, "evidence": result.evidence, "same": other == result.k}
        row(name, sets.classes[name], result.k, result.evidence, f"{score:.2f}", other)
    table = pd.DataFrame(rows).T.infer_objects()
    real, shapes = table[sets.group == "real"], table[sets.group == "shapes"]
    certain = table[sets.label_kind.isin(["null_designed", "null_population"])]
    print()
    header("measure", "result")
    row(f"mean ARI on {len(real)} real sets", f"{by_study(real.ari, sets).mean():.3f}")
    row("of those, called none", (real.evidence == "none").sum())
    row("of those, the same k at another seed", real.same.sum())
    row(f"mean ARI on {len(shapes)} synthetic shapes", f"{by_study(shapes.ari, sets).mean():.3f}")
    row(f"of {len(certain)} designed and population nulls, called distinct", (certain.evidence == "distinct").sum())


def shuffled(sets, seeds=range(100, 105)):
    """In a narrow table one feature with two modes is still two clusters, so only the wide ones are taken."""
    header("set, each feature shuffled", f"of {len(seeds)}, with k above 1")
    passed = []
    for name in sets.index[(sets.group == "real") & sets.wide]:
        frame = pd.read_csv(FOLDER / sets.family[name] / f"{name}.csv.gz", index_col=0)
        passed.append(sum(shuffled_job(frame, seed).k > 1 for seed in seeds))
        row(name, passed[-1])
    row(f"all {len(passed)} sets", f"{sum(passed)} of {len(passed) * len(seeds)}")


def leiden(points):
    import igraph
    import leidenalg

    links = kneighbors_graph(points, min(15, len(points) // 4)).nonzero()
    graph = igraph.Graph(len(points), list(zip(*links, strict=True))).simplify()
    return leidenalg.find_partition(
        graph, leidenalg.RBConfigurationVertexPartition, resolution_parameter=0.8, seed=0
    ).membership


def prepared(name, sets):
    """A set as we prepare it: the points that are clustered, and the features before any components."""
    values = pd.read_csv(FOLDER / sets.family[name] / f"{name}.csv.gz", index_col=0).to_numpy(float)
    fitted = fit_transform(values, complete(values, Named(), reduce=True).steps)
    if not fitted.transform.components:
        return fitted.points, fitted.features
    directions = fitted.points / np.linalg.norm(fitted.points, axis=1, keepdims=True)
    return directions, fitted.features - fitted.features.mean(axis=0)


def peers(sets, spectrum):
    classes, labels = {}, {"Leiden at resolution 0.8": {}}
    with tempfile.TemporaryDirectory() as folder:
        for name in sets.index[sets.group != "null"]:
            points, features = prepared(name, sets)
            some = np.sort(np.random.default_rng(0).permutation(len(points))[:PEER_ITEMS])
            points, features = points[some], features[some]
            np.savetxt(Path(folder, f"{name}.points.csv"), points, "%.7g", ",")
            np.savetxt(Path(folder, f"{name}.features.csv"), features, "%.7g", ",")
            classes[name] = classes_of(name, sets)[some]
            labels["Leiden at resolution 0.8"][name] = leiden(points)
        script = Path(__file__).parent / "peers/default_answer.R"
        for peer in dict.fromkeys(peer for peer, _ in R_PEERS):
            subprocess.run(
                [spectrum if peer == "spectrum" else "Rscript", script, folder, peer], check=True, capture_output=True
            )
        for (peer, rule), title in R_PEERS.items():
            paths = {name: Path(folder, f"{name}.{peer}.csv") for name in classes}
            labels[f"{title} ({peer})" if title in labels else title] = {
                name: pd.read_csv(path)[rule] for name, path in paths.items() if path.exists()
            }
    header("peer", "mean ARI, real sets", "mean ARI, shapes", "sets without an answer, left out")
    for title, by_set in labels.items():
        scores = pd.Series({name: ari(classes[name], each) for name, each in by_set.items()})
        means = (by_study(scores[sets.group[scores.index] == group], sets).mean() for group in ("real", "shapes"))
        row(title, *(f"{mean:.3f}" for mean in means), len(classes) - len(by_set))


def chosen_ari(result, classes, stability_power, separation_power):
    """The ARI had k been chosen with other weights. At 2 and 1 the score is the verdict's own."""
    passing = [entry for entry in result.by_k if entry.score and entry.p_value <= result.level]
    if result.k == 1:
        return 0

    def score(entry):
        return entry.stability**stability_power * (entry.score / entry.stability**2) ** separation_power

    return ari(classes, max(passing, key=score).labels)


def tuning(sets):
    """Choose among the settings on all studies but one, and score that one."""
    scores = {}
    for name in sets.index[sets.group == "real"]:
        classes = classes_of(name, sets)
        default = run(name, sets)
        for steps in PREPARATIONS:
            result = run(name, sets, preprocess=steps) if steps and sets.wide[name] else default
            for powers in product((1, 2, 3, 4), (0.5, 1, 2)):
                scores.setdefault(f"{steps} {powers}", {})[name] = chosen_ari(result, classes, *powers)
    studies = by_study(pd.DataFrame(scores), sets)
    held_out = [studies.loc[study, studies.drop(study).mean().idxmax()] for study in studies.index]
    header(f"of {len(scores)} settings", "mean ARI")
    for title, value in {
        "worst": studies.mean().min(),
        "median": studies.mean().median(),
        "best": studies.mean().max(),
    }.items():
        row(title, f"{value:.3f}")
    row("chosen with each study left out", f"{np.mean(held_out):.3f}")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--part", choices=["ours", "shuffled", "peers", "tuning"])
    parser.add_argument("--spectrum", default="Rscript")
    options, sets = parser.parse_args(), index()
    parts = {"ours": ours, "shuffled": shuffled, "peers": partial(peers, spectrum=options.spectrum), "tuning": tuning}
    for name, part in parts.items():
        if options.part in (None, name):
            part(sets)
            print()


if __name__ == "__main__":
    main()
