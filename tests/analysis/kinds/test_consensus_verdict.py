"""The verdict as a user meets it."""

import numpy as np
import pytest
from pydantic import ValidationError
from sklearn.datasets import load_wine
from sklearn.metrics import adjusted_rand_score

from consensa.errors import InvalidInput
from consensa.kinds.characterize import Characterize
from consensa.kinds.consensus import Consensus
from testbed import families
from testbed.data import planted, sheet_of
from tests.support.pages import open_report


def run(client, values, **parameters):
    return client.run(Consensus(dataset=client.upload(values).id, resamples=200, **parameters))


def report(client, result, browser, folder):
    return open_report(browser, client.download(result, "report.html", folder))


def test_wine_has_three_clusters_at_the_defaults(local):
    result = local.run(Consensus(dataset=local.sample("wine").id))
    assert (result.k, result.cut, result.level) == (3, 3, 0.05)
    assert result.clusters == result.at(3).labels
    assert adjusted_rand_score(load_wine().target, result.clusters) > 0.75
    assert result.p_value == result.at(3).p_value < 0.01
    assert result.reason in result.summary
    middle = result.clusters[80]  # The second cultivar lies between the other two.
    assert (result.evidence, [middle in pair for pair in result.touching]) == ("overlapping", [True, True])
    assert "clusters {} and {}, {} and {} run into".format(*result.touching[0], *result.touching[1]) in result.reason
    assert 3 not in result.runners_up
    assert all(entry.effect_size and entry.consensus_score and entry.rcsi is None for entry in result.by_k)


def test_noise_is_one_cluster_and_keeps_its_labels_at_every_k(local, browser, tmp_path):
    values = np.random.default_rng(0).normal(size=(60, 20))
    values[4] += 30
    result = run(local, values, k=[2, 3, 4])
    assert (result.k, result.sizes, result.runners_up, result.outliers) == (1, [60], [], [result.ids[4]])
    assert result.evidence == "none"
    assert result.p_value > result.level
    table = sheet_of(local, result, "assignments.csv", tmp_path)
    assert table[["cluster", "k2", "k3", "k4"]].nunique().tolist() == [1, 2, 3, 4]
    assert table.id[table.outlier].tolist() == result.outliers
    assert report(local, result, browser, tmp_path).inner_text("h1") == "No evidence of clusters"


def test_without_auto_outliers_are_listed_and_leave_the_consensus_as_it_is(local, browser, tmp_path):
    values, labels = planted([30, 20, 25], 12)
    values = families.with_outliers(np.random.default_rng(0), values, 3)
    plain = {"k": [2, 3, 4], "linkage": "ward", "preprocess": {"auto": False}}
    result, untested = run(local, values, **plain), run(local, values, **plain, null_references=0)
    assert (result.k, result.cut, result.outliers) == (3, None, result.ids[:3])
    assert adjusted_rand_score(labels[3:], result.clusters[3:]) == 1
    assert [(entry.labels, entry.pac) for entry in result.by_k] == [
        (entry.labels, entry.pac) for entry in untested.by_k
    ]
    assert sheet_of(local, result, "outliers.csv", tmp_path).id.tolist() == result.outliers
    assert "3 samples are outliers" in report(local, result, browser, tmp_path).inner_text("header")


@pytest.mark.parametrize("named", [{}, {"linkage": "ward"}, {"linkage": "average"}, {"algorithm": "kmeans"}])
def test_outliers_take_no_cluster_and_everything_agrees_with_the_answer(local, browser, tmp_path, named):
    values, labels = planted([30, 20, 25], 12)
    result = run(local, families.with_outliers(np.random.default_rng(0), values, 3), **named)
    row = result.at(3)
    assert (result.k, result.cut, result.evidence, result.outliers) == (3, 3, "distinct", result.ids[:3])
    assert (row.labels, row.sizes, row.p_value, row.jaccard) == (
        result.clusters,
        result.sizes,
        result.p_value,
        result.jaccard,
    )
    assert row.score == max(entry.score or 0 for entry in result.by_k)
    assert adjusted_rand_score(labels[3:], result.clusters[3:]) == 1
    assert report(local, result, browser, tmp_path).inner_text("h1") == "3 distinct clusters"


def test_characterize_leaves_out_the_outliers_and_says_so(local):
    values, labels = planted([30, 30], 8)
    values[:, 0] += 6 * labels
    spoilt = np.vstack([values, values[:2] + np.outer([300, -400], np.ones(8))])
    clean, with_outliers = (local.run(Characterize(job=run(local, each).provenance.job)) for each in (values, spoilt))
    assert "Left out the job's 2 outliers: '61', '62'." in with_outliers.summary
    assert [marker.effect_size for marker in with_outliers.markers] == pytest.approx(
        [marker.effect_size for marker in clean.markers]
    )


def test_with_the_test_off_there_is_no_p_value(local):
    result = run(local, np.random.default_rng(0).normal(size=(40, 5)), null_references=0)
    assert (result.p_value, result.evidence) == (None, "untested")
    assert result.clusters == result.at(result.k).labels
    assert {entry.effect_size for entry in result.by_k} == {None}


def test_too_few_items_for_a_null_get_a_warning(local):
    result = run(local, np.random.default_rng(0).normal(size=(5, 3)))
    assert result.p_value is None
    assert any("too few samples" in warning for warning in result.warnings)


def test_the_level_decides(local):
    values = np.random.default_rng(0).normal(size=(40, 1))
    values[:20] += 7
    p_value = run(local, values, k=[2, 3]).p_value
    assert [run(local, values, k=[2, 3], level=p_value * factor).k for factor in (0.99, 1.01)] == [1, 2]


def test_rcsi_comes_on_request_where_normal_references_make_sense(local):
    assert run(local, planted([15, 15], 10)[0], k=[2, 3], rcsi=True).at(2).rcsi > 1
    with pytest.raises(InvalidInput, match="rcsi"):
        run(local, families.binary(np.random.default_rng(0), 30, 20), metric="jaccard", rcsi=True)


def test_too_few_references_are_refused():
    with pytest.raises(ValidationError, match="at least 5 references"):
        Consensus(dataset="any", null_references=2)
