"""`compare_descriptors`, against SciPy and scikit-learn."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA

from consensa.errors import ConsensaError
from consensa.kinds.compare_descriptors import CompareDescriptors
from consensa_analysis.data import descriptor_sets
from testbed.data import file_of

CODES = "Ala Cys Asp Glu Phe Gly His Ile Lys Leu Met Asn Pro Gln Arg Ser Thr Val Trp Tyr"


def frame_of(name):
    found = descriptor_sets.get(name)
    return pd.DataFrame(found.values, found.components).T.rename_axis("id")


def scaled(name, components=None):
    distances = squareform(pdist(frame_of(name).iloc[:, :components]))
    return distances / distances.max()


@pytest.fixture(scope="module")
def result(local):
    return local.run(CompareDescriptors())


@pytest.mark.parametrize(("part", "components", "count"), [("full", None, 12), ("limited", 2, 8)])
def test_the_tables_and_their_pca_agree_with_the_references(result, part, components, count):
    analysis = getattr(result, part)
    matrices = [
        scaled({"z-scales": "z-scales-5", "protfp": "protfp-pca8"}.get(n, n), components) for n in analysis.names
    ]
    assert len(matrices) == count
    np.testing.assert_allclose(analysis.mean, [[np.abs(a - b).mean() for b in matrices] for a in matrices])
    np.testing.assert_allclose(analysis.sd, [[np.abs(a - b).std(ddof=1) for b in matrices] for a in matrices])
    pca = PCA(3)
    np.testing.assert_allclose(np.abs(analysis.scores), np.abs(pca.fit_transform(np.array(analysis.mean))), atol=1e-9)
    np.testing.assert_allclose(analysis.explained, pca.explained_variance_ratio_)


def test_no_other_choice_is_more_complementary(result):
    mean = pd.DataFrame(result.full.mean, result.full.names, result.full.names)
    best = max(min(mean.at[pair] for pair in combinations(four, 2)) for four in combinations(mean, 4))
    assert min(mean.at[pair] for pair in combinations(result.complementary, 2)) == best


def test_a_copy_in_another_layout_and_unit_does_not_differ(local, tmp_path):
    copy = (7 * frame_of("vhse") + 3).set_axis(CODES.upper().split())[::-1].T.assign(Sec=1.0)
    dataset = local.upload(copy.rename_axis("id"), filename="<mine>.csv")
    result = local.run(CompareDescriptors(sets=["vhse"], datasets=[dataset.id]))
    assert result.full.names == ["vhse", "<mine>"]
    assert result.full.mean[0][1] == pytest.approx(0, abs=1e-12)
    assert any("'Sec'" in warning for warning in result.warnings)
    assert b"&lt;mine&gt;" in file_of(local, result, "report.html", tmp_path)


def test_the_residue_that_was_moved_is_the_one_disagreed_on(local):
    moved = frame_of("z-scales-3")
    moved.loc["L"] = moved.loc["D"]
    result = local.run(CompareDescriptors(sets=["z-scales-3"], datasets=[local.upload(moved).id]))
    [pair] = result.disagreements
    assert next(iter(pair.residues)) == "L"
    assert pair.pair == ["D", "L"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame.rename({"W": "unknown"}), "no row or column for 'W'"),
        (lambda frame: frame.iloc[:19], "cannot hold all 20"),
        (lambda frame: pd.concat([frame, frame.iloc[:1].rename({"A": "Ala"})]), "more than once"),
        (lambda frame: frame.mask(frame == frame.iloc[3, 1]), "lacks values in 'VHSE2'"),
        (lambda frame: 0 * frame + 1, "the same values"),
    ],
)
def test_a_faulty_set_is_refused_with_its_cause(local, change, message):
    with pytest.raises(ConsensaError, match=message):
        local.run(CompareDescriptors(datasets=[local.upload(change(frame_of("vhse"))).id]))


def test_kakrabas_own_file_is_the_built_in_sample(local, shared_data):
    ids = [local.upload(shared_data / "descriptors/amino_acid3.csv").id, local.sample("amino-acids").id]
    result = local.run(CompareDescriptors(sets=[], datasets=ids, scale="zscore"))
    assert result.full.mean[0][1] == pytest.approx(0, abs=1e-12)
    assert any("'Phenylalaine' was read as phenylalanine" in warning for warning in result.warnings)


def test_a_set_in_mixed_units_is_z_scored_unless_told_not_to(local):
    dataset = local.sample("amino-acids").id
    auto, zscore, none = (
        local.run(CompareDescriptors.model_validate({"sets": ["vhse"], "dataset": dataset, **scale}))
        for scale in ({}, {"scale": "zscore"}, {"scale": "none"})
    )
    assert auto.full == zscore.full != none.full
    assert "z-scored" in auto.warnings[0]
