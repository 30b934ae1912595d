"""From a format's matrix to the stored table: the upload's options, the record of the reading, and the facts."""

from collections import Counter
from dataclasses import replace

import numpy as np

from consensa.datasets import Contents, Upload
from consensa.errors import InvalidInput
from consensa.schemas.sparse import MOST_DENSE_CELLS
from consensa.wording import counted, listing
from consensa.working_sizes import WIDE
from consensa_analysis.data.sparse_table import SparseTable
from consensa_analysis.data.table import Table, numbers_as_text
from consensa_analysis.readers import choices
from consensa_analysis.readers.cells import folded, unnamed_columns
from consensa_analysis.readers.facts import describe
from consensa_analysis.readers.record import Record
from consensa_analysis.readers.repeats import made_unique, numbered_if_repeated
from consensa_analysis.readers.single_cell.arcsinh import arcsinh_notes, take_arcsinh
from consensa_analysis.readers.single_cell.facts import describe_sparse
from consensa_analysis.readers.single_cell.matrix import MOST_FEATURES, Matrix, Texts, transposed
from consensa_analysis.readers.source import Source, ambiguous, unreadable
from consensa_engine.arrays import Floats, Ints
from consensa_engine.sparse.parts import sparse_part
from consensa_engine.sparse.rows import SparseRows, is_mostly_zeros

_GENES = "Gene Expression"
_FOR_OTHER_TABLES = ("matrix", "smiles_column", "value_column", "censored", "replicates", "missing_values")


def finish(source: Source, matrix: Matrix) -> tuple[Contents, Table | SparseTable]:
    """In the record, the columns are the features and the annotations, whichever way the file has them."""
    options = source.options
    _check_options(options, matrix)
    items = options.items or matrix.items
    if (items or "rows") != (matrix.items or "rows"):
        matrix = _turned(matrix)
    n_items, n_features = matrix.values.shape
    source.check_items(n_items)
    if n_features > MOST_FEATURES:
        raise unreadable(f"The matrix has {n_features:,} features, and a table may have {MOST_FEATURES:,}.")
    record = source.record = Record(matrix.format, notes=matrix.notes)
    features = _assign_roles(record, matrix, options)
    annotations = {record.titles[column]: _as_text(matrix, column) for column in record.having("annotation")}
    ids = _ids(record, matrix)
    rows = _wanted_rows(record, ids, options)
    if len(rows) < n_items:
        ids = [ids[row] for row in rows]
        annotations = {name: [cells[row] for row in rows] for name, cells in annotations.items()}
    values, names = _part(matrix.values, rows, features), [record.titles[column] for column in features]
    _check_finite(values, ids, names)
    table = _stored_form(ids, names, values, annotations, may_be_sparse=not matrix.cofactors)
    table = replace(table, gene_names={name: matrix.gene_names[name] for name in names if name in matrix.gene_names})
    if isinstance(table, SparseTable):
        return describe_sparse(table, items, _id_column(record)), table
    if matrix.cofactors:
        cofactors = take_arcsinh(table.values, [matrix.cofactors[column] for column in features], options.cofactor)
        table = replace(table, cofactors=dict(zip(names, cofactors, strict=True)))
        record.notes += [*arcsinh_notes(cofactors), *_channels_left_out(record)]
    return describe(table, "table", items, record.counts, _id_column(record)), table


def _check_options(options: Upload, matrix: Matrix) -> None:
    is_fcs = matrix.format == "fcs"
    is_unfit = {name: getattr(options, name) for name in _FOR_OTHER_TABLES} | {
        "zeros": options.zeros == "missing",
        "type": options.type not in (None, "table"),
        "layer": options.layer is not None and matrix.format not in ("h5ad", "anndata"),
        "feature_types": options.feature_types and matrix.feature_types is None,
        "compensate": options.compensate is not None and not is_fcs,
        "cofactor": options.cofactor is not None and not is_fcs,
        "items": options.items == "columns" and is_fcs,
    }
    if option := next((name for name in is_unfit if is_unfit[name]), None):
        raise InvalidInput("invalid_parameter", f"`{option}` cannot be applied to this file ({matrix.format}).")


def _turned(matrix: Matrix) -> Matrix:
    """With the features as the items. What described the cells or the features is dropped."""
    return Matrix(matrix.format, transposed(matrix.values), matrix.features, matrix.ids, notes=matrix.notes)


def _assign_roles(record: Record, matrix: Matrix, options: Upload) -> Ints:
    """Returns the positions of the features."""
    width = matrix.values.shape[1]
    names = [name or f"unnamed {number}" for number, name in enumerate(matrix.features or unnamed_columns(width), 1)]
    record.titles = made_unique([*names, *matrix.annotations])
    wanted = _of_wanted_types(record, matrix, options)
    record.assign(wanted, "feature", "the format")
    record.assign(range(width, len(record.titles)), "annotation", "the format")
    record.roles |= matrix.roles
    choices.choose_columns(record, options)
    features = record.having("feature")
    if not features:
        raise unreadable(f"No feature is left of {listing(names)}. Name some in `use_columns`.")
    if described := [column for column in features if column >= width]:
        raise unreadable(f"{record.listed(described)} describe the cells, and only the matrix can give features.")
    numbered_if_repeated([names[column] for column in features], "feature names", record.notes)  # For its note.
    for column in record.undecided():  # They can be 100,000 peaks, and only a record's rows are cut short.
        record.add_rows([record.titles[column]], f"its type is {(matrix.feature_types or [])[column]}")
    return np.array(features)


def _of_wanted_types(record: Record, matrix: Matrix, options: Upload) -> list[int]:
    """Antibodies, guides and peaks are counted on other scales than genes, and so are not mixed with them unasked."""
    if matrix.feature_types is None:
        return list(range(matrix.values.shape[1]))
    counts = Counter(matrix.feature_types)
    by_spelling = {folded(name): name for name in counts}
    if given := [part for name in options.feature_types or [] for part in name.split(",")]:
        if unknown := [name for name in given if folded(name) not in by_spelling]:
            raise unreadable(f"`feature_types`: the file has {listing(list(counts))}, and no {listing(unknown)}.")
        types = {by_spelling[folded(name)] for name in given}
    elif len(counts) == 1:
        types = set(counts)
    elif genes := by_spelling.get(folded(_GENES)) or by_spelling.get("gex"):
        types, record.detected["feature_types"] = {genes}, [genes]
        others = ", ".join(f"{count:,} of {name}" for name, count in counts.items() if name != genes)
        record.notes.append(f"Read the features of {genes}, and left out {others}. To choose, give `feature_types`.")
    else:
        raise ambiguous(f"The features are of the types {listing(list(counts))}. Choose by `feature_types`.")
    return [column for column, name in enumerate(matrix.feature_types) if name in types]


def _as_text(matrix: Matrix, column: int) -> Texts:
    n_items, width = matrix.values.shape
    if column >= width:
        return list(matrix.annotations.values())[column - width]
    values = _part(matrix.values, np.arange(n_items), np.array([column]))
    dense = values.dense() if isinstance(values, SparseRows) else values
    return numbers_as_text(dense[:, 0])


def _id_column(record: Record) -> str | None:
    return next((record.titles[column] for column in record.having("id")), None)


def _ids(record: Record, matrix: Matrix) -> list[str]:
    if given := record.having("id"):
        ids = [cell or "" for cell in _as_text(matrix, given[0])]
    else:
        ids = matrix.ids or list(map(str, range(1, len(matrix.values) + 1)))
    if "" in ids:
        raise InvalidInput("missing_id", f"Item {ids.index('') + 1:,} has no id. Name it, or give `id_column`.")
    return numbered_if_repeated(ids, "ids", record.notes)  # One barcode often marks different cells in different runs.


def _wanted_rows(record: Record, ids: list[str], options: Upload) -> Ints:
    """Those that `reading` does not leave out."""
    wanted = choices.wanted_rows(options)
    if not wanted:
        return np.arange(len(ids))
    choices.check_rows_exist(options, set(ids))
    unused = np.array([wanted.get(id) == "unused" for id in ids])
    if unused.all():
        raise unreadable("`reading` leaves out every row.")
    record.add_rows([ids[row] for row in np.flatnonzero(unused)], choices.BY_RECORD)
    return np.flatnonzero(~unused)


def _part(values: SparseRows | Floats, rows: Ints, features: Ints) -> SparseRows | Floats:
    if (len(rows), len(features)) == values.shape:
        return values
    if isinstance(values, np.ndarray):
        return values[np.ix_(rows, features)]
    places = np.full(values.width, -1)
    places[features] = np.arange(len(features))
    return sparse_part(values, rows, places)


def _check_finite(values: SparseRows | Floats, ids: list[str], features: list[str]) -> None:
    stored = values.values if isinstance(values, SparseRows) else values.ravel()
    if stored.dtype.kind != "f" or not (infinite := np.flatnonzero(np.isinf(stored))).size:
        return
    if isinstance(values, SparseRows):
        row, column = int(np.searchsorted(values.starts, infinite[0], "right")) - 1, values.columns[infinite[0]]
    else:
        row, column = divmod(infinite[0], len(features))
    count = counted(len(infinite), "value is", "values are")
    raise unreadable(f"{count} infinite. The first is {features[column]!r} of {ids[row]!r}.", ids=[ids[row]])


def _stored_form(
    ids: list[str], features: list[str], values: SparseRows | Floats, annotations: dict[str, Texts], may_be_sparse: bool
) -> Table | SparseTable:
    """Sparse if the table is wide, mostly zeros and complete, however the file held it."""
    size, is_wide = len(ids) * len(features), len(features) >= WIDE
    stored = values.values if isinstance(values, SparseRows) else values
    n_nonzero = len(stored) if isinstance(values, SparseRows) else int(np.count_nonzero(stored))
    is_huge = isinstance(values, SparseRows) and size > MOST_DENSE_CELLS
    suits_sparse = may_be_sparse and is_wide and (is_mostly_zeros(n_nonzero, size) or is_huge)
    if suits_sparse and n_nonzero and not np.isnan(stored.min()):
        rows = values if isinstance(values, SparseRows) else SparseRows.of(values)
        return SparseTable(ids, features, rows, annotations)
    if is_huge and is_wide:
        obstacle = "missing values" if n_nonzero else "only zeros"
        raise unreadable(f"The sparse matrix holds {obstacle}, and is too large to be made dense.")
    return Table(ids, features, values.dense() if isinstance(values, SparseRows) else values, annotations)


def _channels_left_out(record: Record) -> list[str]:
    by_reason = dict[str, list[int]]()
    for column in record.having("unused"):
        by_reason.setdefault(record.roles[column][1], []).append(column)
    groups = "; ".join(f"{record.listed(columns, 6)} ({reason})" for reason, columns in by_reason.items())
    return [f"Left out {groups}. To keep one, name it in `feature_columns`."] if groups else []
