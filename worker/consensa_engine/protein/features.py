"""What the networks see of a residue pair."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from consensa_engine.arrays import Array, Floats, Singles
from consensa_engine.learn.network import sigmoid
from consensa_engine.protein.chain import LEAST_SEPARATION, Chain
from consensa_engine.protein.coevolution import coevolution
from consensa_engine.protein.profile import alignment_profile, probabilities, profile_of
from consensa_engine.protein.residues import BACKGROUND, LETTERS, PROPERTIES, standardised
from consensa_engine.protein.windows import Features, ResiduePairs, Window, quantised
from consensa_engine.runtime.threads import parallel_map

_FARTHEST = 300
"""Separations and lengths beyond this look alike, so that a long chain is not outside what training saw."""


@dataclass(frozen=True)
class _Tables:
    """One chain's quantised features, by where the network sees them."""

    residue: Array
    """Seen at the two residues."""
    window: Array
    """Seen in a window along the chain."""
    pair: Array
    """Seen at the pair."""
    square: Array | None = None
    """Seen in a square around the pair."""


@dataclass(frozen=True)
class Inputs:
    """The features of all the residue pairs of some chains."""

    first_stage: Features
    central: Features
    """The pair's own features, without its neighbours': the space in which non-contacts are clustered."""


def inputs(chains: Sequence[Chain], descriptors: Floats, coevolving: bool, advance: Callable[[int], None]) -> Inputs:
    """Compute what the networks see.

    Parameters
    ----------
    chains
        With their profiles or alignments.
    descriptors
        (20, components): the amino-acid descriptor set.
    coevolving
        Take everything from the alignments, and add their coevolution.
    advance
        Is told of each chain that is done.

    Returns
    -------
    Inputs
    """

    def tables(chain: Chain) -> _Tables:
        tables_of = _from_alignment if coevolving else _from_profile
        chain_tables = tables_of(chain, standardised(descriptors))
        advance(1)
        return chain_tables

    pairs = ResiduePairs(chains)
    all_tables = parallel_map(tables, chains)
    steps = np.arange(_FARTHEST + 1)[:, np.newaxis]
    separations = np.hstack([np.log1p(steps) - 4, np.exp(-steps / np.array([6, 12, 24])) * 4])
    central = [
        Window(quantised(separations), np.minimum(pairs.separation, _FARTHEST)),
        pairs.around([chain_tables.pair for chain_tables in all_tables], 0),
        *pairs.along([chain_tables.residue for chain_tables in all_tables], 0),
    ]
    windows = pairs.along([chain_tables.window for chain_tables in all_tables], 5)
    if coevolving:
        windows.append(
            pairs.around([chain_tables.square for chain_tables in all_tables if chain_tables.square is not None], 4)
        )
    return Inputs(Features(pairs, central + windows), Features(pairs, central))


def _from_profile(chain: Chain, descriptors: Floats) -> _Tables:
    return _profile_tables(profile_of(chain), descriptors)


def _profile_tables(profile: Singles, descriptors: Floats) -> _Tables:
    length = len(profile)
    frequencies = probabilities(profile)
    information = (frequencies * np.log(frequencies / BACKGROUND)).sum(axis=1)
    conservation = (information - information.mean()) / (information.std() + 0.05)
    properties = frequencies @ PROPERTIES
    breakers = frequencies[:, [LETTERS.index("G"), LETTERS.index("P")]]
    window = np.column_stack([frequencies @ descriptors, properties[:, 0], 2 * breakers, conservation / 2])
    offsets = np.arange(length) - np.arange(length)[:, np.newaxis]
    near = np.exp(-np.square(offsets / 5)) / 3
    hydropathy = properties[:, 0] - properties[:, 0].mean()
    residue = np.column_stack(
        [
            np.clip(profile, -8, 10) / 6,
            np.exp(-np.arange(length) / 8),
            np.exp(-np.arange(length)[::-1] / 8),
            np.full(length, np.log(np.clip(length, 40, _FARTHEST)) - 5),
            near @ conservation / 2,
            *(2 * np.abs(near * np.exp(1j * np.radians(angle) * offsets) @ hydropathy) - 1 for angle in (100, 170)),
            *(2 * (near * np.cos(np.radians(angle) * offsets) @ hydropathy) for angle in (100, 170)),
        ]
    )
    paired = np.column_stack([properties[:, [0, 2]], properties[:, 5] / 2, conservation / 2]).astype(np.float32)
    return _Tables(quantised(residue), quantised(window), quantised(paired * paired[:, np.newaxis]))


def _from_alignment(chain: Chain, descriptors: Floats) -> _Tables:
    assert chain.alignment is not None
    plain = _profile_tables(alignment_profile(chain.alignment), descriptors)
    scores = coevolution(chain.alignment)
    strengths = 2 * np.arcsinh(scores.strengths / 2)
    count = PROPERTIES.shape[1]
    main = _without_band(strengths[..., :2].mean(axis=2))
    like_with_like = _without_band(
        scores.signed[..., :: count + 1] @ np.array([0.5, -0.4, -0.6, 0, 0, 0.2], np.float32)
    )
    depth = np.log(np.clip(scores.effective_rows, 30, 400)) - 5
    residue = np.column_stack([2 * scores.gaps, np.full(len(chain), depth), main.max(axis=1) - 2.5])
    pair = [strengths, scores.signed / 2, scores.together[..., np.newaxis], _smoothed(main), _smoothed(like_with_like)]
    return _Tables(
        np.hstack([plain.residue, quantised(residue)]),
        plain.window,
        np.dstack([plain.pair, *map(quantised, pair)]),
        quantised(np.dstack([main, like_with_like]) / 2),
    )


def _without_band(scores: Array) -> Array:
    return np.asarray(np.triu(scores, 3) + np.tril(scores, -3))


def _smoothed(scores: Array) -> Array:
    """Sums over ever wider neighbourhoods, scaled so that noise keeps its spread."""
    offsets = np.arange(len(scores)) - np.arange(len(scores))[:, np.newaxis]
    blurs = [np.exp(-np.minimum(np.square(offsets / width), 30)) / width**0.5 for width in (2.5, 5, 10)]
    return np.dstack([blur @ scores @ blur / 2 for blur in blurs])


def with_neighbours(features: Features, odds: Singles) -> Features:
    """`features`, and what an earlier stage's log-odds, one for each pair, say around each pair.

    Contacts come in stripes and patches, a residue has only so many, and two that touch share partners.
    """
    pairs = features.pairs

    def tables(chain: int) -> tuple[Array, Array, Array]:
        span = pairs.of(chain)
        length = pairs.lengths[chain]
        square = np.full((length, length), -3, np.float32)
        square[pairs.first[span], pairs.second[span]] = square[pairs.second[span], pairs.first[span]] = odds[span]
        chance = sigmoid(square - 2)
        backbone = np.abs(np.arange(length) - np.arange(length)[:, np.newaxis]) < LEAST_SEPARATION
        chance[backbone] = 0
        best = square.max(axis=1)
        total = chance.sum(axis=1) + 0.1
        blurred = _smoothed(chance)
        local = blurred[..., 0] * (~backbone)
        pair = [
            (square - best) / 2 + 2,
            (square - best[:, np.newaxis]) / 2 + 2,
            np.log(chance @ chance + 1e-3) + 3,
            np.log(local @ local + 1e-3) + 2,
            np.log(blurred + 1e-3) + 2,
        ]
        residue = np.column_stack([best / 2 - 1, np.log(total) - 1])
        return (
            quantised(np.logaddexp(square, -2)[..., np.newaxis] / 2 + 0.5),
            quantised(np.dstack(pair)),
            quantised(residue),
        )

    squares, centres, residues = zip(*parallel_map(tables, range(len(pairs.lengths))), strict=True)
    added = [pairs.around(squares, 5), pairs.around(centres, 0), *pairs.along(residues, 2)]
    return Features(pairs, features.windows + added)
