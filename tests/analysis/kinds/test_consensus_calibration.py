"""Default jobs where the answer is known. `benchmarks/calibration.py` and `accuracy.py` run more of the same."""

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import consensa
from testbed.calibration import CONTINUA, NOISE, PLANTED, shuffled_job, trial

SETS = 12
"""Of each family. At an error rate of 3 in 100, one wrong verdict is common and three are not."""


def trials(family):
    return [trial(family, seed, [30, 50, 80]) for seed in range(SETS)]


def named(families):
    return pytest.mark.parametrize("family", families, ids=lambda family: family.name)


@named(NOISE)
def test_noise_has_no_clusters(family):
    assert sum(result.k > 1 for _, result in trials(family)) <= 2


@named(CONTINUA)
def test_a_continuum_is_not_distinct(family):
    assert sum(result.evidence == "distinct" for _, result in trials(family)) <= 1


@named(PLANTED)
def test_planted_clusters_are_found(family):
    results = trials(family)
    assert sum(k != result.k for k, result in results) <= 2
    assert all((result.k == 1) == (result.evidence == "none") for _, result in results)
    assert all(result.at(result.k).p_value == result.p_value <= result.level for _, result in results if result.k > 1)


@pytest.mark.parametrize(
    ("name", "k"),
    [
        ("cells/mixology_celseq2_3cl", 3),
        ("bulk/yeast_wt_snf2", 2),
        ("bulk/ds_gordon_2002", 2),
        ("tables/microbiome_hmp", 3),
        ("tables/sipu_r15", 15),
    ],
)
def test_raw_files_give_their_classes(shared_data, name, k):
    result = consensa.run(
        consensa.Consensus(dataset=consensa.read(shared_data / f"benchmark/{name}.csv.gz", items="rows"))
    )
    assert result.k == k
    assert (
        adjusted_rand_score(pd.read_csv(shared_data / f"benchmark/{name}.labels.csv")["class"], result.clusters) > 0.9
    )


@pytest.mark.parametrize("name", ["bulk/null_yeast_wt", "bulk/null_yeast_snf2", "tables/null_galton"])
def test_replicates_and_one_population_are_not_distinct(shared_data, name):
    table = consensa.read(shared_data / f"benchmark/{name}.csv.gz", items="rows")
    assert consensa.run(consensa.Consensus(dataset=table)).evidence != "distinct"


def test_real_features_with_floors_or_zeros_have_no_clusters_once_shuffled(shared_data):
    names = ["bulk/ds_gordon_2002", "bulk/ds_pomeroy_2002_v2", "cells/pbmc68k_reduced", "tables/microbiome_hmp"]
    tables = [pd.read_csv(shared_data / f"benchmark/{name}.csv.gz", index_col=0) for name in names]
    assert sum(shuffled_job(table, seed).k > 1 for table in tables for seed in range(3)) <= 2


def test_depth_alone_makes_no_clusters_and_is_named_where_it_does(shared_data):
    table = consensa.read(shared_data / "exports/23-depth-only-counts.tsv.gz", items="columns")
    assert consensa.run(consensa.Consensus(dataset=table)).evidence == "none"
    raw = consensa.run(consensa.Consensus(dataset=table, preprocess={"auto": False}, null_references=0))
    assert any("follow depth" in warning for warning in raw.warnings)
