"""`algorithm: nmf`, in `consensus` and `cluster`."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.special import kl_div
from sklearn.metrics import adjusted_rand_score

import consensa
from consensa import Assign, Characterize, Cluster, Consensus, InvalidInput
from testbed.studies import batched, counts, frame_of, omics
from tests.support.pages import open_report

TRUTH = np.arange(60) % 3
OWNERS = np.arange(150) // 20
"""The first 60 genes are high in one group each."""
COUNTS = frame_of(counts(np.random.default_rng(0), 3.0 * (TRUTH[:, np.newaxis] == OWNERS)), "g")


@pytest.fixture(scope="module")
def factorised():
    return consensa.run(Consensus(dataset=COUNTS[:45], algorithm="nmf", k=range(2, 6), resamples=24))


def test_the_runs_agree_best_at_the_planted_k(factorised):
    assert adjusted_rand_score(TRUTH[:45], factorised.clusters) == 1
    assert (factorised.at(3).cophenetic, factorised.at(3).dispersion) == pytest.approx((1, 1))
    consensus = factorised.table("consensus_k5").set_index("id").to_numpy()
    assert factorised.at(5).dispersion == pytest.approx(np.mean(4 * (consensus - 0.5) ** 2), abs=1e-5)
    assert factorised.at(5).dispersion < 0.95


def test_each_metagene_has_its_clusters_number_and_genes(factorised):
    for metagene in factorised.metagenes:
        group = TRUTH[factorised.clusters.index(metagene.metagene)]
        assert {OWNERS[int(gene[1:])] for gene in metagene.top_features[:10]} == {group}
    shares = factorised.table("metagene_shares").filter(like="metagene")
    assert (shares.to_numpy().argmax(axis=1) + 1).tolist() == factorised.clusters


def test_cluster_gives_the_factors_of_its_best_start():
    result = consensa.run(Cluster(dataset=COUNTS, algorithm="nmf", k=3, preprocess={"auto": False}))
    assert adjusted_rand_score(TRUTH, result.clusters) == 1
    weights, shares = (result.table(name).filter(like="metagene_") for name in ("metagenes", "metagene_shares"))
    product = COUNTS.sum(axis=1).to_numpy()[:, np.newaxis] * shares.to_numpy() @ weights.to_numpy().T
    assert kl_div(COUNTS.to_numpy(), product).sum() == pytest.approx(result.by_k[0].divergence, rel=1e-3)


@pytest.mark.parametrize(
    ("table", "steps"),
    [
        (COUNTS, {"reduce": True}),
        (COUNTS / 1e4 + 1e-5, {}),
        (COUNTS / 1e4 + 1e-5, {"log2": True}),
        ("wine", {}),
        (batched([20, 20], as_counts=True, features=120), {"batch": "batch"}),
    ],
    ids=["reduced", "small", "logged", "mixed units", "batches"],
)
def test_preparation_keeps_the_values_from_zero_up(table, steps):
    result = consensa.run(Cluster(dataset=table, algorithm="nmf", k=2, restarts=1, preprocess=steps))
    lines = result.file("clustered.gct").splitlines()
    values = pd.read_csv(io.BytesIO(b"\n".join(lines[-result.preprocessing.n_features :])), sep="\t", header=None)
    assert values.iloc[:, 1:].to_numpy().min() >= 0
    assert len(result.metagenes) == 2


def test_new_items_are_placed_by_the_frozen_metagenes(factorised):
    placed = consensa.run(Assign(model=factorised, dataset=COUNTS[45:]))
    assert placed.clusters == factorised.clusters[:15]
    assert consensa.run(Assign(model=factorised, dataset=COUNTS[45:46])).confidence == placed.confidence[:1]
    assert set(consensa.run(Assign(model=factorised, dataset=COUNTS[45:], k=2)).clusters) == {1, 2}
    assert consensa.run(Characterize(job=factorised)).clusters[0].higher >= 20
    with pytest.raises(InvalidInput, match="negative"):
        consensa.run(Assign(model=factorised, dataset=COUNTS[45:] - 5))


def test_a_few_abundant_genes_do_not_decide_k():
    assert (
        consensa.run(Consensus(dataset=omics(TRUTH, width=200)["rna"], algorithm="nmf", k=[2, 3], resamples=16)).k == 3
    )


def test_noise_has_no_clusters():
    noise = frame_of(counts(np.random.default_rng(0), np.zeros((40, 150))))
    assert consensa.run(Consensus(dataset=noise, algorithm="nmf", k=[2, 3], resamples=16)).k == 1


def test_the_report_has_the_metagenes_and_their_method(factorised, browser, tmp_path):
    factorised.save(tmp_path)
    text = open_report(browser, tmp_path / "report.html").inner_text("body")
    assert all(words in text for words in ("Metagenes", factorised.metagenes[0].top_features[0], "Kullback-Leibler"))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"dataset": COUNTS - 2}, "needs values from 0 up.*down to -2"),
        ({"dataset": COUNTS.mul(np.arange(60) > 0, axis=0)}, "'s0' are 0 throughout"),
        ({"dataset": "drugs"}, "not molecules"),
        ({"preprocess": {"scale": "zscore"}}, "`preprocess.scale` zscore gives negative values"),
        ({"preprocess": {"pca": 2}}, "`preprocess.pca` 2 gives negative values"),
        ({"metric": "pearson"}, "leave `metric` pearson out"),
        ({"gap_references": 10}, "`gap_references` does not go with"),
    ],
)
def test_what_cannot_be_factorised_is_refused_by_name(fields, message):
    with pytest.raises(InvalidInput, match=message):
        consensa.dry_run(Cluster(**{"dataset": COUNTS, "algorithm": "nmf"} | fields))
