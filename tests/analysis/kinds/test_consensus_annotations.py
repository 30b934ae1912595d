"""Known classes beside a consensus."""

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import consensa
from consensa import Consensus, InvalidInput
from testbed.data import planted

POINTS, TRUTH = planted([14, 12, 10], 12, separation=4)
TABLE = pd.DataFrame(POINTS, index=[f"s{item}" for item in range(len(POINTS))]).add_prefix("f")


def test_the_clusters_are_scored_against_classes_joined_by_id():
    known = pd.DataFrame({"kind": [f"t{min(label, 1)}" for label in TRUTH]}, index=TABLE.index)
    result = consensa.run(Consensus(dataset=TABLE, annotations=known.iloc[:0:-1]))
    (agreement,) = result.agreement
    assert (agreement.annotation, agreement.n_items) == ("kind", len(TABLE) - 1)
    assert agreement.ari == pytest.approx(adjusted_rand_score(known.kind.iloc[1:], result.clusters[1:]))
    assert any("s0" in warning for warning in result.warnings)
    assert any("Against the known 'kind'" in line for line in result.summary)


def test_annotations_of_other_items_are_refused():
    known = pd.DataFrame({"kind": ["a", "b", "a"]}, index=["x", "y", "z"])
    with pytest.raises(InvalidInput, match="names an item"):
        consensa.run(Consensus(dataset=TABLE, annotations=known))
