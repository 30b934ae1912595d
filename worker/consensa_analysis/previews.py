"""The first rows of a file, or of what was read from it, as text."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from consensa.datasets import Dataset, Role
from consensa.previews import Preview
from consensa_analysis.data.gene_sets import GeneSets
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.data.partitions import Partitions
from consensa_analysis.data.sequences import Sequences
from consensa_analysis.data.sparse_table import SparseTable
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.readers.choices import with_options_of_reading
from consensa_analysis.readers.formats import read_cells
from consensa_analysis.readers.source import Source

_ROWS = 6
_FILE_COLUMNS = 100_000
_DATASET_COLUMNS = 200
_LONGEST_CELL = 80

_Column = tuple[str, Role, Sequence[str | None]]
"""A column's name, its role and its cells, of which the first will do."""


def preview_file(source: Source) -> Preview:
    """The cells of a tabular file, under the names by which an upload's options know its columns."""
    source.options = with_options_of_reading(source.options)
    try:
        cells = read_cells(source)
        block, titles = cells.first, cells.record.titles
        columns = range(min(len(titles), _FILE_COLUMNS))
        rows = [block.text([row], columns).to_list() for row in range(min(len(block.lines), _ROWS))]
    finally:
        source.kept.clear()
    shown = [[_short(cell) for cell in row] for row in rows]
    return Preview(columns=titles[:_FILE_COLUMNS], rows=shown, n_columns=len(titles))


def preview_dataset(storage: Storage, id: str) -> Preview:
    """The first items in rows, whichever way the file had them."""
    dataset = storage.dataset(id)
    columns = _columns(storage, dataset)
    shown = list(islice(columns, _DATASET_COLUMNS))
    texts = [[_short(cell or "") for cell in cells[:_ROWS]] for _, _, cells in shown]
    return Preview(
        columns=[name for name, _, _ in shown],
        roles=[role for _, role, _ in shown],
        rows=[list(row) for row in zip(*texts, strict=True)],
        n_columns=len(shown) + sum(1 for _ in columns),
    )


def _columns(storage: Storage, dataset: Dataset) -> Iterator[_Column]:
    match dataset.type:
        case "table" if dataset.is_sparse:
            yield from _of_table(_top_of(storage.data(dataset.id, SparseTable)))
        case "table" | "distances" | "annotations":
            yield from _of_table(storage.data(dataset.id, Table))
        case "molecules":
            molecules = storage.data(dataset.id, Molecules)
            yield "id", "id", molecules.ids
            if molecules.smiles:
                yield "smiles", "structure", molecules.smiles
            yield from _described(molecules.annotations)
        case "sequences":
            sequences = storage.data(dataset.id, Sequences)
            bounds = zip(sequences.starts[:_ROWS], sequences.starts[1:], strict=False)
            yield "id", "id", sequences.ids
            yield "sequence", "sequence", [sequences.letters[start:stop].tobytes().decode() for start, stop in bounds]
            yield from _described(sequences.annotations)
        case "partitions":
            partitions = storage.data(dataset.id, Partitions)
            yield "id", "id", partitions.ids
            for name, cells in partitions.annotations.items():
                yield name, "annotation" if name in partitions.descriptions else "partition", cells
        case "gene_sets":
            sets = storage.data(dataset.id, GeneSets)
            members = np.split(sets.members, sets.starts[1 : _ROWS + 1])[: len(sets.names)]
            yield "id", "id", sets.names
            yield "genes", "annotation", [", ".join(sets.genes[gene] for gene in genes[:30]) for genes in members]
        case _:
            yield "id", "id", dataset.first_ids


def _of_table(table: Table) -> Iterator[_Column]:
    yield "id", "id", table.ids
    yield from _described(table.annotations)
    for name, values in zip(table.features, table.values[:_ROWS].T.tolist(), strict=True):
        yield name, "feature", [None if math.isnan(value) else f"{value:.7g}" for value in values]


def _top_of(table: SparseTable) -> Table:
    """The values of the first rows alone are made dense."""
    rows, starts = table.rows, table.rows.starts[: _ROWS + 1]
    top = replace(rows, values=rows.values[: starts[-1]], columns=rows.columns[: starts[-1]], starts=starts)
    return Table(table.ids, table.features, top.dense(), table.annotations)


def _described(annotations: dict[str, list[str | None]]) -> Iterator[_Column]:
    return ((name, "annotation", cells) for name, cells in annotations.items())


def _short(cell: str) -> str:
    return cell if len(cell) <= _LONGEST_CELL else f"{cell[: _LONGEST_CELL - 1]}…"
