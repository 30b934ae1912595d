"""The reader's word for the items, and what the clusters are said to be."""

import re

import numpy as np
import pandas as pd
import pytest

import consensa
from consensa import Assign, Characterize, Cluster, Compare, Ensemble, Explore
from consensa_analysis.report.clusters.known import followed, make_up, read_annotations
from consensa_analysis.report.nouns import Noun
from consensa_analysis.report.sampling import thinned
from testbed.data import planted

POINTS, TRUTH = planted([20, 12], 6, separation=9)


def table(ids, heading="id"):
    return consensa.read(pd.DataFrame(POINTS, pd.Index(ids, name=heading)).add_prefix("f"))


@pytest.mark.parametrize(
    ("pattern", "heading", "noun"),
    [
        ("S{}", "id", "samples"),
        ("ENSG000001{}", "id", "genes"),
        ("ABC{}", "gene_symbol", "genes"),
        ("AAACCTGAGAAGGCCT-{}", "id", "cells"),
        ("MCF{}", "cell line", "samples"),
        ("P{}", "Patient ID", "patients"),
    ],
)
def test_the_summary_calls_the_items_what_they_are_and_so_does_a_later_job(pattern, heading, noun):
    result = consensa.run(Cluster(dataset=table([pattern.format(row) for row in range(32)], heading), k=2))
    assert result.summary[0].startswith(f"Clustered 32 {noun}")
    assert f"12 {noun}" in consensa.run(Characterize(job=result)).summary[0].replace("12 and 20", "20 and 12")


@pytest.mark.parametrize(
    "text",
    [
        "from items.csv",
        "Give `items` or --items rows",
        "the ids 'item', \"item's\"",
        "item_3 and Item 4",
        "my items list",
    ],
)
def test_names_and_options_keep_the_word_item(text):
    assert Noun("gene", ("my items list",)).reword(text) == text


def test_the_noun_takes_its_own_article_and_capital():
    assert Noun("amino acid").reword("An item's mean. Items, or an item.") == (
        "An amino acid's mean. Amino acids, or an amino acid."
    )


def test_clusters_are_named_after_classes_only_if_they_follow_them():
    labels = np.repeat([1, 2, 3], 30)
    columns = {
        "common": ["ALL"] * 26 + ["AML"] * 4,
        "batch": [str(label) for label in labels],
        "type": ["B"] * 29 + ["T cell"] * 46 + ["NK"] * 14 + [None],
    }
    columns["common"] *= 3
    known = read_annotations(columns, labels)
    assert followed([entry for entry in known if entry.name == "common"], labels) is None
    assert make_up(followed(known, labels), labels) == {
        1: "mostly type B (29 of 30)",
        2: "entirely T cell (30 of 30)",
        3: "a mix of T cell (15) and NK (14)",
    }


def test_new_samples_are_told_what_their_clusters_were_in_training():
    ids = [f"S{row}" for row in range(32)]
    known = pd.DataFrame({"id": ids, "type": np.array(["`all`", "AML"])[TRUTH]})
    model = consensa.run(Cluster(dataset=table(ids), annotations=known, k=2))
    report = consensa.run(Assign(dataset=table(ids), model=model)).file("report.html").decode()
    cluster = model.clusters[TRUTH.tolist().index(0)]
    assert f"of the training samples, cluster {cluster} is entirely `all` (20 of 20); cluster" in report


def test_a_comparison_keeps_the_names_that_the_user_gave():
    jobs = [consensa.run(Cluster(dataset=POINTS, k=k)) for k in (2, 3)]
    report = consensa.run(Compare(jobs=jobs, names=["item_se", "an item"])).file("report.html").decode()
    assert all(text in report for text in (">item_se</th>", ">an item</th>", "item_se against an item</h2>"))


def test_thinning_keeps_small_clusters_whole_at_every_k():
    coarse = np.repeat([1, 2], [99_960, 40])
    fine = np.where(np.arange(100_000) % 4000 == 7, 3, coarse)
    kept = thinned([coarse, fine], 1000)
    assert len(np.unique(kept)) == 1000
    assert np.bincount(fine[kept])[2:].tolist() == [40, 25]
    assert np.histogram(kept[fine[kept] == 1], 4)[0].min() > 180, "The rest is an even sample"


def test_explore_gives_one_answer_and_says_why_the_others_do_not_count():
    result = consensa.run(Explore(dataset=np.random.default_rng(0).normal(size=(60, 10))))
    assert result.summary[1] == result.verdict.reason
    assert f"the silhouette would take k = {result.k}" in " ".join(result.summary)
    assert "<h1>No evidence of clusters</h1>" in result.file("report.html").decode()


def test_an_ensemble_opens_with_its_clusters_and_knows_its_confidence_at_every_k():
    result = consensa.run(Ensemble(dataset=POINTS, k=[2, 3]))
    assert re.fullmatch("Together they give 2 clusters of 20 and 12 samples.", result.summary[1])
    assert 'data-name="confidence_k3"' in result.file("report.html").decode()


def test_a_table_keeps_the_users_columns_that_are_named_like_its_own():
    ids = [f"S{row}" for row in range(32)]
    earlier = pd.DataFrame({"id": ids, "cluster": ["a", "b"] * 16, "cluster (uploaded)": ["c"] * 16 + ["d"] * 16})
    job = consensa.run(Cluster(dataset=table(ids), k=2))
    annotated = consensa.run(Characterize(job=job, annotations=earlier)).table("annotated")
    assert annotated["cluster"].tolist() == job.clusters
    assert annotated.iloc[:, 2:].to_numpy().tolist() == earlier.iloc[:, 1:].to_numpy().tolist()
