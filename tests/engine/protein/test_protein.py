"""The parts of the contact predictor, each against a plain calculation."""

from dataclasses import replace

import numpy as np
import pytest

from consensa_engine.balance.selection import Sampling
from consensa_engine.protein.assessment import top_precision
from consensa_engine.protein.calibration import calibrate, calibrated
from consensa_engine.protein.chain import Chain
from consensa_engine.protein.coevolution import coevolution, effective_rows
from consensa_engine.protein.families import families, family_folds, local_score
from consensa_engine.protein.features import inputs
from consensa_engine.protein.profile import alignment_profile
from consensa_engine.protein.residues import GAP, PROPERTIES, encode
from consensa_engine.protein.training import Recipe, cross_fit, training_rows
from consensa_engine.protein.windows import Features, ResiduePairs, quantised
from consensa_engine.runtime.threads import thread_count, use_threads
from tests.support.proteins import protein


def chain_of(seed, **options):
    made = protein(seed, **options)
    return Chain(f"p{seed}", made.sequence, None, np.array([*map(encode, made.rows)]), made.places.astype(np.float32))


def test_couplings_are_those_of_the_inverted_covariance_itself():
    random, length = np.random.default_rng(0), 9
    alignment = random.choice([0, 1, 3, 9, 11, GAP], (150, length)).astype(np.uint8)
    alignment[1:4] = alignment[0]
    weights = 1 / ((alignment[:, None] == alignment).mean(axis=2) >= 0.8).sum(axis=1)
    covariance = np.cov(np.eye(21)[alignment].reshape(150, -1).T, aweights=weights, bias=True)
    inverse = np.linalg.inv(covariance + 4.5 / weights.sum() ** 0.5 * np.eye(21 * length))
    blocks = -inverse.reshape(length, 21, length, 21)[:, :20, :, :20]
    norms = np.sqrt(np.square(blocks).sum(axis=(1, 3))) * (1 - np.eye(length))
    corrected = norms - np.outer(norms.mean(axis=0), norms.mean(axis=0)) / norms.mean()
    charges = np.einsum("iajb,a,b->ij", blocks, PROPERTIES[:, 2], PROPERTIES[:, 2])
    found, apart = coevolution(alignment), np.triu_indices(length, 3)
    assert found.effective_rows == effective_rows(alignment) == pytest.approx(weights.sum())
    for ours, expected in ((found.strengths[..., 0], corrected), (found.signed[..., 14], charges)):
        np.testing.assert_allclose(ours[apart], expected[apart] / np.sqrt(np.mean(expected[apart] ** 2)), atol=0.01)


def test_an_alignment_without_variation_scores_nothing():
    found = coevolution(np.tile(encode("ACDEFGHIKLMNPQ"), (5, 1)))
    assert np.abs(found.strengths).max() < 0.1
    assert np.abs(found.signed).max() < 0.1


def test_a_profile_is_not_swayed_by_copies_of_one_row():
    rows = [encode(letter * 12) for letter in "ADW"]
    plain, crowded = (alignment_profile(np.array(rows * 4 + rows[:1] * copies)) for copies in (0, 50))
    np.testing.assert_allclose(plain, crowded, atol=1e-5)
    assert set(np.argsort(-plain[0])[:3]) == set(encode("ADW"))


def test_windows_are_slices_of_the_zero_padded_tables():
    random, chains = np.random.default_rng(0), [Chain("a", "A" * 13), Chain("b", "A" * 17)]
    lines = [quantised(random.normal(size=(len(chain), 3))) for chain in chains]
    maps = [quantised(random.normal(size=(len(chain), len(chain), 2))) for chain in chains]
    pairs = ResiduePairs(chains)
    rows = Features(pairs, [*pairs.along(lines, 7), pairs.around(maps, 7)])(np.arange(len(pairs.chain)))
    for row, chain, i, j in zip(rows, pairs.chain, pairs.first, pairs.second, strict=True):
        line, square = np.pad(lines[chain], ((7, 7), (0, 0))), np.pad(maps[chain], ((7, 7), (7, 7), (0, 0)))
        parts = [line[i : i + 15], line[j : j + 15], square[i : i + 15, j : j + 15]]
        np.testing.assert_array_equal(row * 16, np.concatenate(parts, axis=None))


@pytest.mark.parametrize("seed", range(5))
def test_the_local_score_is_that_of_smith_and_waterman(seed):
    random = np.random.default_rng(seed)
    scores, sequence = random.integers(-25, 20, (21, 14)).astype(np.int32), random.integers(0, 21, 17).astype(np.uint8)
    table = np.zeros((18, 15), int)
    for i in range(1, 18):
        for j in range(1, 15):
            gaps = [table[k, j] - 11 - (i - k) for k in range(i)] + [table[i, k] - 11 - (j - k) for k in range(j)]
            table[i, j] = max(0, table[i - 1, j - 1] + scores[sequence[i - 1], j - 1], *gaps)
    assert local_score(scores, sequence) == table.max()


def test_relatives_share_a_family_and_a_fold():
    chains = [chain_of(seed, length=80) for seed in range(4)]
    chains.append(Chain("homologue", protein(1, length=80).rows[7]))
    assert families(chains).tolist() == [0, 1, 2, 3, 1]
    stated = [replace(chain, family=name) for chain, name in zip(chains, ["x", "y", "x", "z", None], strict=True)]
    assert families(stated).tolist() == [0, 1, 0, 2, 1]
    assert families([*stated[:4], replace(chains[4], family="z")]).tolist() == [0, 1, 0, 1, 1]
    folds = family_folds(families(stated), 10, seed=0)
    assert sorted(set(folds)) == [0, 1, 2]
    assert (folds[0], folds[1]) == (folds[2], folds[4])


def test_calibration_finds_each_range_its_own_curve():
    random = np.random.default_rng(0)
    odds, ranges = random.normal(0, 2, 90_000), np.arange(90_000) % 3
    truth = 1 / (1 + np.exp(-(np.array([0.7, 1, 1.4])[ranges] * odds - np.array([1, 2, 3])[ranges])))
    contacts = np.where(random.random(90_000) < 0.1, -1, random.random(90_000) < truth)
    np.testing.assert_allclose(calibrated(calibrate(odds, contacts, ranges), odds, ranges), truth, atol=0.02)


def test_top_precision_counts_solved_pairs_of_each_range():
    chain = chain_of(3)
    chain.coordinates[:5] = np.nan
    scores, contacts = np.random.default_rng(0).random(len(chain.contacts())), protein(3).contacts()
    ranked = [(i + 1, j + 1) for _, i, j in sorted(zip(-scores, *chain.pairs(), strict=True)) if i >= 5]
    best = [[(i, j) for i, j in ranked if low <= j - i < high][:9] for low, high in ((6, 12), (12, 24), (24, 99))]
    assert top_precision(chain, scores) == pytest.approx([len(contacts & set(pairs)) / 9 for pairs in best])


@pytest.fixture(scope="module")
def found():
    return inputs([chain_of(seed) for seed in range(3)], PROPERTIES, True, lambda _: None)


def test_only_the_training_folds_are_undersampled_and_every_contact_in_them_stays(found):
    pairs, strategies = found.central.pairs, ["baseline", "random", "ldld", "mdmd"]
    rows = training_rows(found, np.arange(3), strategies, Sampling(2, 1, [2, 3, 4], 0))
    for strategy in strategies:
        for fold, kept in enumerate(rows[strategy]):
            apart, touching = np.bincount(pairs.contacts[pairs.chain != fold])
            expected = round(0.8 * apart) if strategy == "baseline" else 2 * touching
            assert fold not in pairs.chain[kept]
            assert np.bincount(pairs.contacts[np.unique(kept)]).tolist() == [expected, touching]


def test_training_gives_one_result_on_any_number_of_threads(found):
    rows, before, odds = training_rows(found, np.arange(3), ["random"], Sampling(2, 1, [2], 0)), thread_count(), []
    for threads in (1, 3, before):
        use_threads(threads)
        odds.append(cross_fit(found, np.arange(3), rows["random"], Recipe("adam", 4, 1, 2, 0), lambda _: None)[1])
    np.testing.assert_array_equal(odds[0], odds[1])
