"""`derive_descriptors`, against a plain restatement of the recipe."""

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import helmert
from sklearn.decomposition import PCA

from consensa.kinds.compare_descriptors import CompareDescriptors
from consensa.kinds.derive_descriptors import DeriveDescriptors
from consensa.schemas.descriptors import RESIDUES
from consensa_engine.descriptors.derive import eliminate, standardised
from testbed.data import file_of


def properties(count, seed=0):
    rng = np.random.default_rng(seed)
    values = (rng.normal(size=(20, 4)) @ rng.normal(size=(4, count)) + rng.normal(size=(20, count))) * rng.lognormal(
        0, 3, count
    )
    return pd.DataFrame(values, list(RESIDUES)).add_prefix("property").rename_axis("id")


def derive(client, frame, **parameters):
    return client.run(DeriveDescriptors(dataset=client.upload(frame).id, **parameters))


def test_the_recipe_agrees_with_its_restatement(local):
    frame = properties(70)
    result, dropped = derive(local, frame.T.rename_axis("id"), properties=25), []
    while frame.shape[1] > 25:
        strength = frame.corr().abs() - np.eye(frame.shape[1])
        dropped.append(strength[list(strength.stack().idxmax())].sum().idxmax())
        frame = frame.drop(columns=dropped[-1])
    assert [entry.name for entry in result.dropped] == dropped
    assert result.kept == list(frame)
    pca = PCA(8)
    expected = pca.fit_transform(((frame - frame.mean()) / frame.std()).to_numpy())
    np.testing.assert_allclose(result.scores, expected, atol=1e-8)
    np.testing.assert_allclose(result.loadings, pca.components_.T, atol=1e-8)
    np.testing.assert_allclose(result.explained, pca.explained_variance_ratio_)


def test_each_dropped_property_has_its_reason(local):
    frame = properties(5).assign(flat=2.0, holed=[np.nan, *range(19)], mirror=lambda f: 5 - 3 * f["property1"])
    result = derive(local, frame)
    assert [(entry.name, entry.reason, entry.like) for entry in result.dropped] == [
        ("flat", "constant", None),
        ("holed", "missing", None),
        ("mirror", "correlated", "property1"),
    ]
    assert result.dropped[-1].correlation == pytest.approx(-1)
    assert len(result.components) == 5


def test_properties_that_do_not_correlate_at_all_go_in_their_order():
    columns = standardised(helmert(20)[:6].T)
    assert [(drop.gone, drop.stays) for drop in eliminate(columns, 2, 0.99)] == [(1, 0), (2, 0), (3, 0), (4, 0)]


def test_the_residues_may_be_named_in_a_column_that_is_not_the_ids(local):
    frame = properties(6)
    coded = frame.reset_index(names="code").set_axis([f"residue {n}" for n in range(20)]).rename_axis("id")
    assert derive(local, coded).scores == derive(local, frame).scores


def test_components_are_added_until_the_variance_is_reached(local):
    result = derive(local, properties(40), components=1, variance=0.9)
    assert sum(result.explained[:-1]) < 0.9 <= sum(result.explained)


def test_one_property_gives_one_component_and_a_report(local, tmp_path):
    result = derive(local, properties(1))
    assert result.explained == [pytest.approx(1)]
    assert b"Derived descriptors" in file_of(local, result, "report.html", tmp_path)


def test_aaindex_gives_a_set_that_is_nearer_to_protfp_than_to_ms_whim(local, shared_data):
    result = local.run(DeriveDescriptors(dataset=local.upload(shared_data / "descriptors/aaindex1.csv").id))
    assert (len(result.kept), len(result.dropped)) == (58, 508)
    assert sum(entry.reason == "missing" for entry in result.dropped) == 13
    compared = local.run(CompareDescriptors(sets=["protfp-pca8", "ms-whim"], datasets=[result.dataset]))
    assert compared.full.mean[2][0] < compared.full.mean[2][1]
