"""Several views of the same items."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import consensa
from consensa import Assign, Characterize, Cluster, Consensus, InvalidInput
from testbed.studies import batched, effects, frame_of, omics, without_some
from tests.support.pages import open_report

TRUTH = pd.Series(np.arange(120) % 3, frame_of(np.empty((120, 0))).index)
ALL = omics(TRUTH.to_numpy())
ALL = {"noise": 1000 * frame_of(np.random.default_rng(1).normal(size=(120, 3000))), **ALL}
TRAINING = without_some({name: view[:90] for name, view in ALL.items()}, 0.15)
NEW = {name: view[90:] for name, view in ALL.items()}
TWO = {name: ALL[name] for name in ("rna", "protein")}


def agreement(result):
    return adjusted_rand_score(TRUTH[result.ids], result.clusters)


@pytest.fixture(scope="module")
def joint():
    return consensa.run(Consensus(views=TRAINING))


def test_each_view_is_prepared_by_its_own_scale_and_a_wide_noisy_one_drowns_nothing(joint):
    assert (joint.k, joint.n_items, agreement(joint)) == (3, 90, 1)
    views = {view.name: view for view in joint.views}
    recognised = [views[name].preprocessing.recognised for name in ("rna", "methylation", "mutations")]
    assert recognised == ["counts", "proportions", "scores"]
    assert max(views["noise"].weight, views["noise"].contribution) < 0.01
    assert views["noise"].ari_alone < 0.1 < 0.9 < views["rna"].ari_alone
    assert sum(view.contribution for view in joint.views) == pytest.approx(1)
    assert any("'noise' vary together no more than noise" in warning for warning in joint.warnings)


def test_the_items_that_lack_a_view_are_listed(joint):
    for view in joint.views:
        assert set(view.lacking) == set(joint.ids) - set(TRAINING[view.name].index)
    assert set(joint.table("mismatches")["id"]) == {id for view in joint.views for id in view.lacking}


def test_an_item_that_has_only_a_view_of_noise_is_called_a_guess():
    result = consensa.run(Cluster(views={"rna": ALL["rna"][1:], "noise": ALL["noise"]}, k=3))
    assert result.views[1].only_here == ["s0"]
    assert any("'s0' have only views of little weight" in warning for warning in result.warnings)


def test_views_are_joined_by_id_and_an_empty_row_is_a_lacking_view():
    steps = {"algorithm": "pam", "k": 3}
    plain = consensa.run(Cluster(views=TWO | {"protein": TWO["protein"][5:]}, **steps))
    emptied = TWO["protein"].copy()
    emptied.iloc[:5] = np.nan
    shuffled = consensa.run(Cluster(views=TWO | {"protein": emptied[::-1]}, **steps))
    assert (shuffled.clusters, shuffled.views[1].lacking) == (plain.clusters, plain.views[1].lacking)
    assert consensa.run(Assign(model=shuffled, views=TWO | {"protein": emptied})).clusters == plain.clusters


def test_two_views_that_each_see_one_split_give_four_clusters_unless_one_is_weighted_down():
    rng, labels = np.random.default_rng(0), np.arange(80) % 4
    views = {
        "wide": frame_of(effects(rng, labels // 2, 2000, 1.5) + rng.normal(size=(80, 2000))),
        "narrow": frame_of(effects(rng, labels % 2, 30, 2, 0.6) + rng.normal(size=(80, 30))),
    }
    assert adjusted_rand_score(labels, consensa.run(Consensus(views=views)).clusters) == 1
    assert consensa.run(Consensus(views=views, view_weights={"wide": 0.001})).k == 2


@pytest.mark.parametrize("lacking", [0, 0.3])
def test_noise_in_several_views_has_no_clusters(lacking):
    noise = (without_some(omics(np.zeros(70, int), seed), lacking, seed) for seed in range(6))
    assert sum(consensa.run(Consensus(views=views)).k > 1 for views in noise) <= 1


def test_markers_are_by_view(joint):
    result = consensa.run(Characterize(job=joint, top_markers=2))
    assert {marker.view for marker in result.markers} >= {"rna", "methylation", "mutations", "protein"}
    marker = next(marker for marker in result.markers if marker.view == "protein")
    values = TRAINING["protein"][marker.feature]
    members = pd.Series(joint.clusters, joint.ids)[values.index] == marker.cluster
    assert (marker.mean, marker.mean_others) == pytest.approx((values[members].mean(), values[~members].mean()))
    assert result.table("markers")["view"].value_counts()["protein"] == 3 * 20


def test_new_items_are_placed_each_by_itself_with_whatever_views_they_have(joint):
    cluster_of = dict(zip(TRUTH[joint.ids], joint.clusters, strict=True))
    some = without_some(NEW, 0.3)
    placed = consensa.run(Assign(model=joint, views=some))
    assert placed.clusters == [cluster_of[group] for group in TRUTH[placed.ids]]
    id = placed.ids[3]
    alone = consensa.run(Assign(model=joint, views={name: v.loc[[id]] for name, v in some.items() if id in v.index}))
    assert alone.confidence == [placed.confidence[3]]
    by_rna, by_noise = (consensa.run(Assign(model=joint, views={name: NEW[name]})) for name in ("rna", "noise"))
    assert agreement(by_rna) == 1
    assert max(by_noise.confidence) < 0.2 < min(by_rna.confidence)
    assert consensa.run(Assign(model=joint, views=TRAINING)).clusters == joint.clusters


def test_batches_are_removed_from_each_view_of_measurements():
    labels = np.arange(60) % 3
    first, second = (batched([30, 30], labels, seed) for seed in range(2))
    views = {"a": first, "b": second.drop(columns="batch"), "mutations": omics(labels)["mutations"]}
    result = consensa.run(Consensus(views=views, preprocess={"batch": "batch"}))
    assert adjusted_rand_score(labels, result.clusters) == 1
    assert [view.preprocessing.batch is not None for view in result.views] == [True, True, False]
    moved = {name: view.rename(index="new {}".format) for name, view in views.items()}
    placed = consensa.run(Assign(model=result, views=moved))
    assert placed.clusters == result.clusters
    assert not any("without a batch correction" in warning for warning in placed.warnings)


def test_the_report_has_the_views_and_their_method(joint, browser, tmp_path):
    joint.save(tmp_path)
    text = open_report(browser, tmp_path / "report.html").inner_text("body")
    assert all(words in text for words in ("The views", "that lack a view", "The views were joined by id"))


def test_the_reports_tables_of_the_views_follow_k(browser, tmp_path):
    views = without_some(TWO, 0.1)
    report = tmp_path / "report.html"
    report.write_bytes(consensa.run(Cluster(views=views, algorithm="pam", k=[2, 3])).file("report.html"))
    page = open_report(browser, report)
    page.locator(".switch [value='2']").check()
    at_two = consensa.run(Cluster(views=views, algorithm="pam", k=2))
    rows = [row.split("\t") for row in page.locator("[data-name=views_k2] tbody tr").all_inner_texts()]
    assert [row[-2:] for row in rows] == [[f"{v.contribution:.3f}", f"{v.ari_alone:.3f}"] for v in at_two.views]
    lacking = page.locator("[data-name=samples_that_lack_a_view] td:nth-child(2)").all_inner_texts()
    assert adjusted_rand_score(lacking, at_two.table("mismatches")["cluster"]) == 1
    page.close()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"views": None}, "Give `dataset` or `views`"),
        ({"dataset": "wine"}, "not both"),
        ({"views": {"rna": ALL["rna"]}}, "at least two"),
        ({"views": TWO | {"other": ALL["protein"].rename(index=str.upper)}}, "view 'other'.*differ only in case"),
        ({"views": TWO | {"flat": ALL["protein"] * 0}}, "view 'flat': No feature varies"),
        ({"views": TWO | {"few": ALL["protein"][:2]}}, "view 'few' has values for 2 items"),
        ({"views": {"a": np.eye(9, 4), "b": np.eye(8, 4)}}, "row numbers"),
        ({"view_weights": {"dna": 1}}, "'dna', which is no view"),
        ({"view_preprocess": {"protein": {"log2": True}}}, "view 'protein'.*log scale already"),
        ({"metric": "pearson"}, "leave `metric` pearson out"),
        ({"feature_fraction": 0.5}, "`feature_fraction` does not go with `views`"),
        ({"algorithm": "nmf"}, "needs one table"),
    ],
)
def test_views_that_cannot_work_are_refused_by_name(fields, message):
    with pytest.raises(InvalidInput, match=message):
        consensa.run(Consensus(**{"views": TWO} | fields))


def test_new_items_must_come_as_the_models_did(joint):
    with pytest.raises(InvalidInput, match="give some or all of them as `views`"):
        consensa.run(Assign(model=joint, dataset=NEW["rna"]))
    with pytest.raises(InvalidInput, match="'dna', which is no view"):
        consensa.run(Assign(model=joint, views={"dna": NEW["rna"]}))
    with pytest.raises(InvalidInput, match="In the view 'rna': The dataset lacks"):
        consensa.run(Assign(model=joint, views={"rna": NEW["protein"]}))
