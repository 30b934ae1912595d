"""Over-representation of each cluster's markers in uploaded gene sets."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from consensa.errors import InvalidInput
from consensa.kinds.characterize import Characterize
from consensa.schemas.meaning import EnrichedSet, Enrichment
from consensa.wording import counted, listing
from consensa_analysis.data.gene_sets import GeneSets, gene_key, keys_of
from consensa_analysis.kinds.characterize.markers import Marked, strongest
from consensa_engine.arrays import Ints
from consensa_engine.statistics.overrepresentation import overrepresentation

FEWEST_GENES = 3
"""A set with fewer measured genes is not tested."""
_MOST_LISTED = 10
_DIRECTIONS: tuple[Literal["higher", "lower"], ...] = ("higher", "lower")


@dataclass(frozen=True)
class _Measured:
    """The genes that the features stand for."""

    names: list[str]
    of_feature: Ints
    """-1 for a feature that was not tested, and for one without a name among features that go by their names."""
    of_listed: Ints
    """For each gene of the file, its position in `names`, or -1."""


class GeneSetTests:
    """Every set against each cluster's higher markers, and against its lower ones."""

    def __init__(self, spec: Characterize, sets: GeneSets, marked: Marked, clusters: list[int]) -> None:
        self._measured = measured = _measured(sets, marked)
        membership = _membership(sets, measured)
        tested = np.flatnonzero(np.diff(membership.indptr) >= FEWEST_GENES)
        if not len(tested):
            raise _no_shared_genes(sets, marked, measured)
        self._names, self._membership = [sets.names[row] for row in tested], membership[tested]
        self._labels = [(cluster, direction) for cluster in clusters for direction in _DIRECTIONS]
        sides = [side for group in range(len(clusters)) for side in strongest(marked.tests, group, spec.fdr)]
        self._markers = [_first_genes(measured.of_feature[side], spec.set_markers) for side in sides]
        chosen = np.zeros((len(sides), len(measured.names)), np.bool_)
        for row, genes in zip(chosen, self._markers, strict=True):
            row[genes] = True
        self._overlaps, self._fdr = overrepresentation(self._membership, chosen), spec.fdr

    def summary(self) -> Enrichment:
        return Enrichment(
            n_genes=len(self._measured.names),
            n_genes_in_sets=len(set(self._measured.of_listed.tolist()) - {-1}),
            n_sets=len(self._names),
            sets=self.entries(self._fdr, _MOST_LISTED),
        )

    def entries(self, fdr: float = 1, most: int | None = None) -> list[EnrichedSet]:
        """The sets that hold any marker, list by list and by rising p-value."""
        overlaps, starts, entries = self._overlaps, self._membership.indptr, []
        for row, (cluster, direction) in enumerate(self._labels):
            ranks = {gene: rank for rank, gene in enumerate(self._markers[row].tolist())}
            order = np.argsort(overlaps.p_value[row], kind="stable")
            for column in order[(overlaps.counts[row, order] > 0) & (overlaps.fdr[row, order] <= fdr)][:most].tolist():
                members = self._membership.indices[starts[column] : starts[column + 1]].tolist()
                shared = sorted(ranks.keys() & members, key=ranks.__getitem__)
                entries.append(
                    EnrichedSet(
                        cluster=cluster,
                        direction=direction,
                        gene_set=self._names[column],
                        set_size=len(members),
                        markers=len(ranks),
                        overlap=len(shared),
                        expected=overlaps.expected[row, column],
                        p_value=overlaps.p_value[row, column],
                        fdr=overlaps.fdr[row, column],
                        genes=[self._measured.names[gene] for gene in shared],
                    )
                )
        return entries


def enrichment_sentence(enrichment: Enrichment) -> str:
    """For the summary: the best set among each cluster's higher markers."""
    best = {entry.cluster: entry for entry in reversed(enrichment.sets) if entry.direction == "higher"}
    named = [f"{listing([best[cluster].gene_set])} in cluster {cluster}" for cluster in sorted(best)[:6]]
    tested = counted(enrichment.n_sets, "gene set")
    if not named:
        return f"Of {tested}, none is over-represented among a cluster's higher markers."
    return f"Of {tested}, the most over-represented among the higher markers: {', '.join(named)}."


def _measured(sets: GeneSets, marked: Marked) -> _Measured:
    """Features go by their gene names if the file knows more of those than of their ids."""
    listed = [gene_key(gene) for gene in sets.genes]
    known = set(listed)
    by_id = [keys_of(feature, None) for feature in marked.own_names]
    by_name = [keys_of(name, None) if name else [] for name in marked.genes or []]
    keys = max(by_id, by_name, key=lambda side: sum(not known.isdisjoint(each) for each in side))
    shown = marked.genes if keys is by_name else marked.own_names
    positions, names, of_feature = dict[str, int](), list[str](), np.full(len(marked.features), -1)
    counts = ~np.isnan(marked.tests.p_value).all(axis=0)
    if marked.views:  # One of which the file names nothing, such as microRNAs, is no part of the background.
        named = {view for view, its_keys in zip(marked.views, keys, strict=True) if not known.isdisjoint(its_keys)}
        counts &= np.isin(marked.views, list(named))
    for feature in np.flatnonzero(counts).tolist():
        if keys[feature]:
            key = next((key for key in keys[feature] if key in known), keys[feature][0])
            if key not in positions:
                positions[key] = len(names)
                names.append(str(shown and shown[feature]))
            of_feature[feature] = positions[key]
    return _Measured(names, of_feature, np.array([positions.get(key, -1) for key in listed]))


def _membership(sets: GeneSets, measured: _Measured) -> csr_array:
    """(sets, measured genes), with 1 for a member."""
    rows, genes = np.repeat(np.arange(len(sets.names)), np.diff(sets.starts)), measured.of_listed[sets.members]
    cells = rows[genes >= 0], genes[genes >= 0]
    membership = csr_array((np.ones(len(cells[0]), np.int64), cells), (len(sets.names), max(len(measured.names), 1)))
    membership.data[:] = 1  # Two spellings of a gene add up.
    return membership


def _first_genes(genes: Ints, most: int) -> Ints:
    return np.array(list(dict.fromkeys(genes[genes >= 0].tolist()))[:most], np.int64)


def _no_shared_genes(sets: GeneSets, marked: Marked, measured: _Measured) -> InvalidInput:
    shared = len(set(measured.of_listed.tolist()) - {-1})
    return InvalidInput(
        "no_shared_genes",
        f"No set of `gene_sets` has {FEWEST_GENES} measured genes: of its {len(sets.genes):,} genes "
        f"({listing(sets.genes, 3)}), {shared:,} are among the features ({listing(marked.features, 3)}). "
        "Use sets with the same sort of ids, or give the features' names as `gene_names`.",
    )
