"""Training on the 89 chains: time, memory and precision, beside scikit-learn's MLP.

The peer gets our features and our folds. It trains epoch by epoch until it has our cross-validated long-range
top-L/5 precision or has had its epochs; only its features and fitting are timed, not the scoring.
--full gives it 30 epochs, not 8. The other flags measure accuracy instead: --trainers, --compare, and --nested,
which trains a whole model without each fifth of the families and runs `contact_map` on that fifth.
"""

import csv
import sys
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from benchmarks.harness import comparison, comparison_header, header, peak_memory, row, seconds, timed
from consensa.datasets import Upload
from consensa.kinds.contact_map import ContactMap
from consensa.kinds.contact_model import ContactModel
from consensa_analysis import readers
from consensa_analysis.data import descriptor_sets
from consensa_analysis.readers.source import Source
from consensa_analysis.results.balancing import sampling_of
from consensa_engine.protein.assessment import top_precision
from consensa_engine.protein.families import families, family_folds
from consensa_engine.protein.features import inputs
from consensa_engine.protein.residues import LETTERS
from consensa_engine.protein.training import training_rows
from testbed.data import SHARED_DATA
from testbed.servers import Deployment

PROTEINS = SHARED_DATA / "proteins"
CHAINS = list(csv.DictReader((PROTEINS / "index.tsv").read_text().splitlines(), delimiter="\t"))
NAMES = [entry["id"] for entry in CHAINS]


@contextmanager
def archive(names, folders=("pdb", "pssm", "msa")):
    with tempfile.TemporaryDirectory() as temporary:
        path = Path(temporary, "proteins.tar")
        with tarfile.open(path, "w") as tar:
            for file in [
                PROTEINS / "index.tsv",
                *(next((PROTEINS / f).glob(f"{n}.*")) for f in folders for n in names),
            ]:
                tar.add(file, file.name)
        yield path


def upload(client, *selection):
    with archive(*selection) as path:
        return client.upload(path).id


def read_chains(names):
    with archive(names) as path:
        return readers.read(Source(path, Upload(filename=path.name), 10**9))[1].chains


def peer(spec, goal, most_epochs):
    """Seconds, epochs and best precision of scikit-learn's MLP at its defaults, in float32."""
    chains, values = read_chains(NAMES), descriptor_sets.get(spec.descriptors).values
    took, pair_inputs = timed(lambda: inputs(chains, np.array([values[r] for r in LETTERS]), True, lambda _: None))
    features, pairs, folds = (
        pair_inputs.first_stage,
        pair_inputs.central.pairs,
        family_folds(families(chains), 5, spec.seed),
    )
    rows = training_rows(pair_inputs, folds, ["random"], sampling_of(spec))["random"]
    tables = [(features(fold_rows), pairs.contacts[fold_rows]) for fold_rows in rows]
    networks, best = [MLPClassifier(random_state=fold) for fold in range(len(rows))], 0.0
    for epoch in range(1, most_epochs + 1):
        took += timed(lambda: [n.partial_fit(*t, classes=[0, 1]) for n, t in zip(networks, tables, strict=True)])[0]
        if epoch & (epoch - 1) == 0 or epoch == most_epochs:
            each = [
                top_precision(chain, networks[folds[n]].predict_proba(features(np.r_[pairs.of(n)]))[:, 1])[-1]
                for n, chain in enumerate(chains)
            ]
            if (best := max(best, np.mean(each))) >= goal:
                break
    return took, epoch, best


def speed(deployment, client):
    client.run(ContactModel(dataset=upload(client, NAMES[:2])))
    spec = ContactModel(dataset=upload(client, NAMES))
    with peak_memory(deployment) as peak:
        ours, result = timed(lambda: client.run(spec))
    goal = result.validation[0].top_precision.long
    most_epochs = 30 if "--full" in sys.argv else 8
    with threadpool_limits(1):
        alone = peer(spec, goal, most_epochs)
    theirs, epochs, reached = min(alone, peer(spec, goal, most_epochs))
    comparison_header()
    short = ", so it needs longer, if it gets there at all" if reached < goal else ""
    work = f"89 chains, to a precision of {goal:.3f}, in {peak.bytes / 1e9:.2f} GB"
    comparison(work, f"MLPClassifier: at best {reached:.3f} in {epochs} epochs{short}", theirs, ours)


def trainers(_, client):
    """One stage, as in the paper, on the 28 domains."""
    dataset = upload(client, [entry["id"] for entry in CHAINS if entry["set"] == "domain"])
    header("trainer", "evidence", "short", "medium", "long", "average precision", "training time")
    for trainer in ("adam", "levenberg-marquardt"):
        result = client.run(ContactModel(dataset=dataset, trainer=trainer, stages=1))
        for each in result.validation:
            figures = [*each.top_precision.model_dump().values(), each.average_precision]
            took = result.provenance.timings[f"Training on {each.evidence}s"]
            row(trainer, each.evidence, *(f"{x:.3f}" for x in figures), seconds(took))


def compare(_, client):
    names = ["ratio", "accuracy", "sensitivity", "specificity", "precision", "f1", "mcc", "average_precision"]
    names += ["gain_over_random", "gain_error", "sensitivity_at_93"]
    header("strategy", *names, "long")
    for each in client.run(ContactModel(dataset=upload(client, NAMES), compare=True)).comparison:
        row(each.strategy, *(f"{x:.3f}" for x in [*(getattr(each, name) for name in names), each.top_precision.long]))


def nested(_, client):
    known = read_chains(NAMES)
    names = np.array([chain.name for chain in known])
    folds = family_folds(families(known), 5, seed=1)
    by_folder = {"msa": [], "pssm": []}
    for fold in range(5):
        model = client.run(ContactModel(dataset=upload(client, names[folds != fold]))).provenance.job
        for folder, chains in by_folder.items():
            held_out = upload(client, names[folds == fold], ["pdb", folder])
            chains += client.run(ContactMap(dataset=held_out, model=model)).chains
    header("input", "short", "medium", "long", "its standard error", "long, by the probabilities")
    for folder, chains in by_folder.items():
        table = np.array([[*c.top_precision.model_dump().values(), c.expected_precision.long] for c in chains])
        *means, expected = table.mean(axis=0)
        row(folder, *(f"{x:.3f}" for x in [*means, table[:, 2].std(ddof=1) / len(table) ** 0.5, expected]))


if __name__ == "__main__":
    chosen = [each for each in (trainers, compare, nested) if f"--{each.__name__}" in sys.argv]
    with Deployment() as deployment:
        for benchmark in chosen or [speed]:
            benchmark(deployment, deployment.client())
