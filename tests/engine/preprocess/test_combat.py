import numpy as np
import pytest

from consensa_engine.preprocess.combat import fit_combat
from tests.support.study import ORACLE

SVA = ORACLE["combat"]
VALUES, BATCHES = np.array(SVA["values"]), SVA["batch"]


@pytest.mark.parametrize(("given", "answer"), [("values", "corrected"), ("with_gaps", "corrected_with_gaps")])
def test_it_equals_sva_to_within_its_stopping_rule(given, answer):
    values = np.array(SVA[given], float)
    np.testing.assert_allclose(fit_combat(values, BATCHES).apply(values), np.array(SVA[answer], float), atol=1e-4)


def test_a_feature_that_is_constant_in_a_batch_loses_its_shift_and_changes_no_other():
    in_first = np.array(BATCHES) == "a"
    values = np.column_stack([VALUES, np.where(in_first, 0, VALUES[:, 0]), np.where(in_first, np.nan, VALUES[:, 1])])
    corrected = fit_combat(values, BATCHES).apply(values)
    np.testing.assert_allclose(corrected[:, :-2], fit_combat(VALUES, BATCHES).apply(VALUES))
    assert corrected[in_first, -2].mean() == pytest.approx(corrected[~in_first, -2].mean())
    assert np.isfinite(corrected[~in_first]).all()


def test_other_items_take_their_batchs_correction_or_none():
    combat = fit_combat(VALUES, BATCHES)
    corrected = combat.for_items(["c", "new", None]).apply(VALUES[[15, 0, 1]])
    np.testing.assert_array_equal(corrected, [combat.apply(VALUES)[15], VALUES[0], VALUES[1]])
