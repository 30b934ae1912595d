import numpy as np
import pytest
from scipy.special import kl_div

from consensa_engine.cluster.nmf import best_of, factorise, shares_of, specificity
from consensa_engine.consensus.crispness import crispness
from consensa_engine.consensus.votes import Votes
from consensa_engine.runtime.threads import using_threads
from tests.support.study import ORACLE

R = ORACLE["nmf"]
VALUES = np.array(R["values"], float)


@pytest.mark.parametrize("values", [VALUES, VALUES.T], ids=["wide", "tall"])
def test_it_reaches_the_objective_of_rs_nmf(values):
    best = best_of(factorise(values, 3, starts=10))
    divergence = kl_div(values, best.coefficients @ best.metagenes).sum()
    assert best.divergence == pytest.approx(divergence, rel=1e-4)
    assert divergence <= R["divergence"] * (1 + 1e-4)
    np.testing.assert_allclose(best.metagenes.sum(axis=1), 1)


def test_an_exact_product_with_empty_rows_and_columns_is_recovered_in_any_unit():
    rng = np.random.default_rng(0)
    values = np.pad(rng.exponential(size=(20, 3)) @ rng.exponential(size=(3, 600)), 1)
    for unit in (1e-30, 1e30):
        best = best_of(factorise(unit * values, 3, starts=2))
        np.testing.assert_allclose(best.coefficients @ best.metagenes / unit, values, atol=0.02 * values.max())


def test_no_fit_depends_on_the_threads():
    with using_threads(1):
        alone = factorise(VALUES, 4, starts=3)
    with using_threads(3):
        assert [fit.divergence for fit in factorise(VALUES, 4, starts=3)] == [fit.divergence for fit in alone]


def test_fixed_metagenes_give_back_the_mixtures():
    rng = np.random.default_rng(0)
    metagenes, shares = rng.dirichlet(np.full(200, 0.3), 3), rng.dirichlet(np.ones(3), 20)
    np.testing.assert_allclose(shares_of(500 * shares @ metagenes, metagenes), shares, atol=2e-3)


def test_the_scores_of_features_and_of_a_consensus_equal_rs():
    np.testing.assert_allclose(specificity(np.array(R["basis"]) + 1e-300), R["scores"], atol=1e-7)
    cophenetic, dispersion = crispness(Votes.of(np.array(R["labels"], np.uint8), 6))
    assert (cophenetic, dispersion) == pytest.approx((R["cophenetic"], R["dispersion"]), abs=1e-6)
