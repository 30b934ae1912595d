"""The `encode_sequences` runner."""

from functools import partial
from itertools import product
from pathlib import PurePath
from typing import TYPE_CHECKING

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.encode_sequences import EncodeSequences, EncodeSequencesResult, Lengths
from consensa.schemas.descriptors import CATALOGUE, RESIDUES
from consensa.wording import counted
from consensa_analysis.data.sequences import Gathered, Sequences
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.preparation import residues
from consensa_analysis.report.figures import clusters
from consensa_analysis.report.page import Figures, Grid, Page, Section
from consensa_analysis.report.sheets import Columns, columns_of
from consensa_analysis.report.views import Finished, Plot, Sheet, View
from consensa_engine.descriptors import encode
from consensa_engine.space import Space

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Job = Finished[EncodeSequences, EncodeSequencesResult]

_LARGE_TABLE = 2_000_000
_WAYS = {"position": "by position", "mean": "by their mean", "acc": "by auto-cross-covariance"}
_RULES = {
    "position": "Each position gave one value for each component, and a gap gave 0.",
    "mean": "Gaps were removed, and each component was averaged over the residues.",
    "acc": "Gaps were removed. For each two components and each lag, the products of their values at residues that "
    "far apart were averaged (Wold et al. 1993), giving 0 for a sequence too short to have such a pair.",
}
_STAND_INS = "U was read as C and O as K; B, Z, J and X took the mean of D and N, E and Q, I and L, and all 20."


def run(spec: EncodeSequences, context: Context) -> Outcome[EncodeSequencesResult]:
    with context.stage("Encoding", 0.8):
        source, found = context.dataset(spec.dataset), _gathered(spec, context)
        sequences, spans = found.sequences, np.diff(found.sequences.starts)
        method = spec.method_for(spans.min(), spans.max())
        spec = spec.model_copy(update={"method": method})
        nonstandard = {letter: count for letter, count in sequences.census.items() if letter in encode.STAND_INS}
        if nonstandard:
            tally = ", ".join(f"{count:,} {letter}" for letter, count in nonstandard.items())
            if spec.nonstandard == "refuse":
                raise InvalidInput("nonstandard_residues", f"There are {tally}, and `nonstandard` is refuse.")
            context.warn(f"There are non-standard residues: {tally}. {_STAND_INS}")
        table, lengths = _encoded(spec, context, sequences)
    id = context.create_table(f"{PurePath(source.filename).stem}-{method}", table)
    result = EncodeSequencesResult(
        summary=[
            f"Encoded {counted(len(table.ids), 'sequence')} from {source.filename} "
            f"with {_title(spec)}, {_WAYS[method]}.",
            f"The new dataset, {id}, has {counted(len(table.features), 'feature')} and is ready for clustering.",
        ],
        warnings=found.warnings,
        dataset=id,
        n_items=len(table.ids),
        n_features=len(table.features),
        method=method,
        lengths=lengths,
        gaps=sequences.census.get("-", 0),
        nonstandard=nonstandard,
        left_out=found.left_out,
    )
    return Outcome(result)


def _title(spec: EncodeSequences) -> str:
    return CATALOGUE[spec.descriptors].title if spec.descriptors else "your descriptors"


def _gathered(spec: EncodeSequences, context: Context) -> Gathered:
    source, name = context.dataset(spec.dataset), spec.sequence_column
    if source.type != "sequences":
        return _from_table(context.data(spec.dataset, Table), source.id_column, name)
    stored = context.data(spec.dataset, Sequences)
    if name is None or name == stored.column:
        return Gathered(stored, source.left_out, source.warnings)
    if name not in stored.annotations:
        raise spec.no_column(source)
    found = _from_column(stored.ids, stored.annotations, name)
    return Gathered(found.sequences, source.left_out + found.left_out, source.warnings + found.warnings)


def _from_table(table: Table, id_column: str | None, name: str | None) -> Gathered:
    """The sequences may have been read as the table's ids. Its numbers become annotations, like its other columns."""
    from consensa_analysis.readers.sequences import sequence_column, surely_sequences

    columns = dict(table.annotations)
    settled = name or any(surely_sequences(*column) for column in columns.items())
    if id_column and (name == id_column or (not settled and surely_sequences(id_column, [*table.ids[:100]]))):
        columns[id_column] = [*table.ids]
    name = name or sequence_column(columns)
    return _from_column(table.ids, columns | table.features_as_text(), name)


def _from_column(ids: list[str], columns: dict[str, list[str | None]], name: str) -> Gathered:
    from consensa_analysis.readers.sequences.notation import gather

    return gather(ids, columns[name], {other: cells for other, cells in columns.items() if other != name})


def _encoded(spec: EncodeSequences, context: Context, sequences: Sequences) -> tuple[Table, Lengths]:
    own = spec.descriptor_table
    scales = residues.uploaded_set(context, own) if own else residues.built_in(str(spec.descriptors))
    lookup, names = encode.lookup_of(RESIDUES, scales.values), scales.names
    letters, starts = encode.without_gaps(sequences.letters, sequences.starts)
    lengths = np.diff(starts)
    if spec.method == "position":
        features = [f"p{position + 1}_{name}" for position in range(sequences.starts[1]) for name in names]
        values = encode.by_position(sequences.letters, sequences.starts, lookup)
    elif spec.method == "mean":
        features, values = names, encode.by_mean(letters, starts, lookup)
    else:
        features = [f"lag{lag + 1}_{a}_{b}" for lag, a, b in product(range(spec.max_lag), names, names)]
        values = encode.by_covariance(letters, starts, lookup, spec.max_lag)
        if short := int((lengths <= spec.max_lag).sum()):
            which = counted(short, "sequence is", "sequences are")
            context.warn(f"{which} too short for some lags, which are then 0. Lower `max_lag`.")
    summary = Lengths(shortest=lengths.min(), median=np.median(lengths), longest=lengths.max())
    return Table(sequences.ids, features, values, sequences.annotations), summary


def views(job: Job) -> list[View]:
    large = job.result.n_items * job.result.n_features > _LARGE_TABLE
    return [
        Sheet("encoded", "The new table: a row for each sequence.", partial(_sheet, job), on_request=large),
        Plot("pca", "The encoded sequences on their first two axes.", partial(_scatter, job)),
    ]


def _sheet(job: Job) -> Columns:
    table = job.storage.data(job.result.dataset, Table)
    return {"id": table.ids, **dict(zip(table.features, table.values.T.tolist(), strict=True))}


def _scatter(job: Job, figure: "Figure") -> None:
    table = job.storage.data(job.result.dataset, Table)
    clusters.scatter(figure, Space(table.values, "euclidean"), np.ones(len(table.ids), np.int64), table.ids)


def page(job: Job) -> Page:
    result = job.result
    lengths, nonstandard = result.lengths, sum(result.nonstandard.values())
    overview = (
        f"They have {lengths.shortest:,} to {lengths.longest:,} residues (median {lengths.median:g}), with "
        f"{counted(result.gaps, 'gap')} and {counted(nonstandard, 'non-standard residue')} in all."
    )
    sections = [Section("The sequences", overview, Figures("pca", across=2))]
    if result.left_out:
        columns = columns_of(result.left_out, "id", "line", "reason")
        sections.append(Section("Left out", Grid(columns)))
    answer = f"{counted(result.n_items, 'sequence')} × {counted(result.n_features, 'feature')}"
    methods = f"Each residue was replaced by its values in {_title(job.spec)}. {_STAND_INS} {_RULES[result.method]}"
    return Page("Encoded sequences", answer, sections, methods)
