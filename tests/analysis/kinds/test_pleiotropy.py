"""The `pleiotropy` kind, as a user meets it."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.cluster.hierarchy import linkage

from consensa.errors import ConsensaError
from consensa.kinds.pleiotropy import Pleiotropy
from consensa_analysis.report.newick import newick, newicks
from consensa_engine.cluster.agglomerate import LINKAGES
from consensa_engine.grid.conditions import condition_trees
from testbed.data import file_of, sheet_of
from tests.support.examples.pleiotropy import PLANTED, conditions, uploaded

ORACLES = {
    "quantile": lambda frame: ((frame.rank() - 0.5) / frame.count()).apply(stats.norm.ppf),
    "zscore": lambda frame: (frame - frame.mean()) / frame.std(ddof=0),
    "none": lambda frame: frame,
}


def run(client, frames, **parameters):
    return client.run(Pleiotropy(datasets=uploaded(client, frames), **parameters))


def test_planted_genes_rank_first_whatever_the_scales(local):
    result = run(local, conditions())
    assert sorted(gene.id for gene in result.genes[:5]) == PLANTED
    for gene in result.genes[:5]:
        assert gene.highest == "lung"
        assert gene.tree.startswith("(lung:")


@pytest.mark.parametrize("scale", ORACLES)
def test_summaries_and_trees_agree_with_pandas_and_scipy(local, scale):
    frames = {name: frame.round(1) for name, frame in conditions(120).items()}
    frames["brain"].iloc[::7, 3] = np.nan
    result = run(local, frames, scale=scale)
    scaled = [ORACLES[scale](frame) for frame in frames.values()]
    assert [condition.n_missing for condition in result.conditions] == [0, 18, 0]
    for gene in result.genes[::9]:
        rows = [frame.loc[gene.id].dropna() for frame in scaled]
        expected = np.array([row.agg(["mean", "median", "std", "var"]) for row in rows])
        np.testing.assert_allclose(np.transpose([gene.mean, gene.median, gene.sd, gene.variance]), expected, atol=1e-9)
        assert gene.height == pytest.approx(linkage(expected, "average", "chebyshev")[-1, 2], rel=1e-6)
        odds = stats.f_oneway(*rows).statistic * 2 / (sum(map(len, rows)) - 3)
        assert gene.explained == pytest.approx(odds / (1 + odds))


@pytest.mark.parametrize("method", LINKAGES)
def test_trees_made_together_are_those_made_one_by_one(method):
    summaries, names = np.random.default_rng(0).normal(size=(30, 6, 4)), ["a", "b c", "it's", "d", "e", "f"]
    trees = condition_trees(summaries, "euclidean", method)
    np.testing.assert_allclose(trees, [linkage(gene, method) for gene in summaries], rtol=1e-5)
    assert newicks(trees, names) == [newick(tree, names).strip() for tree in trees]


def test_near_matches_are_listed_and_joined_on_request(local, tmp_path):
    frames = conditions(120)
    frames["lung"] = frames["lung"].rename({"gene7": "GENE-7", "gene8": "other"})
    exact, loose = run(local, frames), run(local, frames, match="loose")
    assert (exact.n_shared, loose.n_shared) == (118, 119)
    assert [match.ids for match in exact.near_matches] == [[["gene7"], ["gene7"], ["GENE-7"]]]
    assert sheet_of(local, loose, "near_matches.csv", tmp_path)["joined"].tolist() == [True]


def test_an_ambiguous_near_match_is_never_joined(local):
    frames = conditions(120)
    frames["lung"] = frames["lung"].rename({"gene7": "GENE-7", "gene8": "gene.7"})
    result = run(local, frames, match="loose")
    assert (result.n_shared, result.near_matches[0].joined) == (118, False)


def test_controls_are_flagged_and_kept_out_of_the_headline(local):
    names = {"gene0": "AFFX-LysX-3_at", "gene1": "ERCC-00002", "gene2": "ERCC1"}
    result = run(local, {name: frame.rename(names) for name, frame in conditions().items()})
    assert {gene.id for gene in result.genes if gene.control} == {"AFFX-LysX-3_at", "ERCC-00002"}
    assert "ERCC1" in result.summary[1]


@pytest.mark.parametrize("type", ["table", "annotations"])
def test_enrichment_scores_are_joined_by_id(local, type, tmp_path):
    scores = pd.DataFrame({"score": [0.1, 9.0, 0.2, 5.0], "note": list("abcd")}, ["gene50", "gene1", "gene60", "x"])
    dataset = local.upload(scores.rename_axis("id"), type=type)
    result = run(local, conditions(), enrichment=dataset.id)
    genes = sheet_of(local, result, "genes.csv", tmp_path).set_index("id").dropna()
    assert genes["enrichment_score"].to_dict() == {"gene1": 9.0, "gene50": 0.1, "gene60": 0.2}
    [column] = [column for column in result.enrichment if column.name == "score"]
    assert column.spearman == pytest.approx(stats.spearmanr(genes["difference"], genes["enrichment_score"]).statistic)


def test_a_gene_without_values_is_left_out_by_name(local):
    frames = conditions(120)
    frames["liver"].iloc[9, 1:] = np.nan
    result = run(local, frames)
    assert (result.left_out, result.n_shared) == (["gene9"], 119)


def test_genes_may_be_the_features(local):
    frames = conditions(120)
    turned = run(local, {name: frame.T for name, frame in frames.items()}, genes="features")
    assert [gene.id for gene in turned.genes] == [gene.id for gene in run(local, frames).genes]


def test_one_shared_gene_is_scaled_among_all_genes(local, tmp_path):
    frames = conditions(120)
    frames["lung"] = frames["lung"].rename(lambda id: id if id == "gene0" else f"x{id}")
    result = run(local, frames)
    assert (result.n_shared, result.genes[0].highest) == (1, "lung")
    assert b"gene0" in file_of(local, result, "report.html", tmp_path)


def test_no_shared_genes_is_said_with_examples_of_the_ids(local):
    frames = conditions(20)
    frames["lung"] = frames["lung"].rename(lambda id: f"probe_{id}")
    with pytest.raises(ConsensaError, match=r"share no gene.*probe_gene19.*liver and brain share 20") as failed:
        run(local, frames)
    assert failed.value.problem.code == "no_shared_genes"


def test_doomed_jobs_are_refused_at_submission(local):
    frames = conditions(20)
    a, b, lone = uploaded(local, {**frames, "lung": frames["lung"].iloc[:, :1]})
    for message, parameters in {
        "twice": {"datasets": [a, a]},
        "one sample": {"datasets": [a, lone]},
        "2 different names": {"datasets": [a, b], "names": ["x", "x"]},
    }.items():
        with pytest.raises(ConsensaError, match=message):
            local.submit(Pleiotropy(**parameters))


def test_leukemia_and_cns_share_what_their_files_say(local, shared_data):
    ids = [local.upload(shared_data / f"expression/{name}.tsv.gz").id for name in ("leukemia_golub", "cns_pomeroy")]
    result = local.run(Pleiotropy(datasets=ids))
    assert (result.n_shared, len(result.near_matches)) == (7107, 22)
    assert next(gene for gene in result.genes if gene.id == "AFFX-LysX-3_at").control
