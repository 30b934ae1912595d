"""The built-in sets hold the published values, and are served."""

import numpy as np
import pandas as pd
import pytest

from consensa.kinds.consensus import Consensus
from consensa.schemas.descriptors import NUMERIC_SETS, RESIDUES
from consensa_analysis.data import descriptor_sets

PUBLISHED = {
    "z-scales-3": "Z-scales",
    "z-scales-5": "Z-scales",
    "vhse": "VHSE",
    "t-scales": "T-scales",
    "st-scales": "ST-scales",
    "ms-whim": "MS-WHIM",
    "fasgai": "FASGAI",
    "blosum": "BLOSUM",
    "protfp-pca3": "ProtFP",
    "protfp-pca5": "ProtFP",
    "protfp-pca8": "ProtFP",
}


def test_all_13_are_listed_with_values_and_citations(embedded):
    http = embedded.http()
    listed = {entry["name"]: entry for entry in http.get("/v1/descriptor-sets").json()}
    assert len(listed) == 13
    for entry in listed.values():
        assert "doi:" in entry["citation"]
        assert "".join(entry["values"]) == RESIDUES
        assert np.unique(list(entry["values"].values()), axis=0).shape == (20, entry["n_components"])
    assert listed["protfp-pca3"]["values"]["G"] == [-5.70, -8.72, 4.18]
    assert http.get("/v1/descriptor-sets/protfp-feature").json()["values"]["G"] == [-176196525]
    assert http.get("/v1/descriptor-sets/other").json()["code"] == "descriptor_set_not_found"


def test_the_values_are_the_published_ones(shared_data):
    long = pd.read_csv(shared_data / "descriptors/descriptor_sets.csv")
    for name, title in PUBLISHED.items():
        found = descriptor_sets.get(name)
        table = long[long["descriptor_set"] == title].pivot(index="amino_acid", columns="component", values="value")
        assert found.values == table.iloc[:, : found.n_components].T.to_dict("list")
    for name, file in (("z-scales-binned", "zscales_binned"), ("protfp-feature", "protfp_feature")):
        table = pd.read_csv(shared_data / f"descriptors/{file}.csv", index_col=0)
        assert descriptor_sets.get(name).values == table.T.to_dict("list")


def test_each_numeric_set_is_a_sample_with_all_its_components(local):
    assert set(NUMERIC_SETS) <= {sample.name for sample in local.samples()}
    for name in NUMERIC_SETS:
        dataset = local.sample(name)
        assert (dataset.n_items, dataset.n_features) == (20, descriptor_sets.get(name).n_components)


@pytest.mark.parametrize("name", ["z-scales-binned", "protfp-pca3"])
def test_a_set_can_be_clustered(local, name):
    result = local.run(Consensus(dataset=local.sample(name).id, k=3, resamples=50, null_references=0))
    clusters = dict(zip(result.ids, result.clusters, strict=True))
    assert clusters["I"] == clusters["L"] != clusters["K"]
