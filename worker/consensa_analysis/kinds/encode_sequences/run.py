"""Running an encode_sequences job."""

from itertools import product
from pathlib import PurePath

import numpy as np

from consensa.errors import InvalidInput
from consensa.kinds.encode_sequences import EncodeSequences, EncodeSequencesResult, Lengths
from consensa.schemas.descriptors import CATALOGUE, RESIDUES
from consensa.wording import counted
from consensa_analysis.data.sequences import Gathered, Sequences
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.preparation import residues
from consensa_engine.descriptors import encode

_WAYS = {"position": "by position", "mean": "by their mean", "acc": "by auto-cross-covariance"}
STAND_INS_NOTE = "U was read as C and O as K; B, Z, J and X took the mean of D and N, E and Q, I and L, and all 20."


def run(spec: EncodeSequences, context: Context) -> Outcome[EncodeSequencesResult]:
    """Turn each sequence into a row of numbers, and make the rows a new dataset."""
    with context.stage("Encoding", 0.8):
        source = context.dataset(spec.dataset)
        gathered = _gathered(spec, context)
        sequences = gathered.sequences
        spans = np.diff(gathered.sequences.starts)
        method = spec.method_for(spans.min(), spans.max())
        spec = spec.model_copy(update={"method": method})
        nonstandard = {letter: count for letter, count in sequences.census.items() if letter in encode.STAND_INS}
        if nonstandard:
            tally = ", ".join(f"{count:,} {letter}" for letter, count in nonstandard.items())
            if spec.nonstandard == "refuse":
                raise InvalidInput("nonstandard_residues", f"There are {tally}, and `nonstandard` is refuse.")
            context.warn(f"There are non-standard residues: {tally}. {STAND_INS_NOTE}")
        table, lengths = _encoded(spec, context, sequences)
    id = context.create_table(f"{PurePath(source.filename).stem}-{method}", table)
    result = EncodeSequencesResult(
        summary=[
            f"Encoded {counted(len(table.ids), 'sequence')} from {source.filename} "
            f"with {descriptors_title(spec)}, {_WAYS[method]}.",
            f"The new dataset, {id}, has {counted(len(table.features), 'feature')} and is ready for clustering.",
        ],
        warnings=gathered.warnings,
        dataset=id,
        n_items=len(table.ids),
        n_features=len(table.features),
        method=method,
        lengths=lengths,
        gaps=sequences.census.get("-", 0),
        nonstandard=nonstandard,
        left_out=gathered.left_out,
    )
    return Outcome(result)


def descriptors_title(spec: EncodeSequences) -> str:
    return CATALOGUE[spec.descriptors].title if spec.descriptors else "your descriptors"


def _gathered(spec: EncodeSequences, context: Context) -> Gathered:
    """The sequences of the dataset, or of the column that the spec names."""
    source = context.dataset(spec.dataset)
    name = spec.sequence_column
    if source.type != "sequences":
        return _from_table(context.data(spec.dataset, Table), source.id_column, name)
    stored = context.data(spec.dataset, Sequences)
    if name is None or name == stored.column:
        return Gathered(stored, source.left_out, source.warnings)
    if name not in stored.annotations:
        raise spec.no_column(source)
    gathered = _from_column(stored.ids, stored.annotations, name)
    return Gathered(gathered.sequences, source.left_out + gathered.left_out, source.warnings + gathered.warnings)


def _from_table(table: Table, id_column: str | None, name: str | None) -> Gathered:
    """The sequences may have been read as the table's ids. Its numbers become annotations, like its other columns."""
    from consensa_analysis.readers.sequences import sequence_column, surely_sequences

    columns = dict(table.annotations)
    settled = name or any(surely_sequences(*column) for column in columns.items())
    if id_column:
        named = name == id_column
        if named or (not settled and surely_sequences(id_column, [*table.ids[:100]])):
            columns[id_column] = [*table.ids]
    name = name or sequence_column(columns)
    return _from_column(table.ids, columns | table.features_as_text(), name)


def _from_column(ids: list[str], columns: dict[str, list[str | None]], name: str) -> Gathered:
    from consensa_analysis.readers.sequences import gather

    return gather(ids, columns[name], {other: cells for other, cells in columns.items() if other != name})


def _encoded(spec: EncodeSequences, context: Context, sequences: Sequences) -> tuple[Table, Lengths]:
    uploaded = spec.descriptor_table
    scales = residues.uploaded_set(context, uploaded) if uploaded else residues.built_in(str(spec.descriptors))
    lookup = encode.lookup_of(RESIDUES, scales.values)
    names = scales.names
    letters, starts = encode.without_gaps(sequences.letters, sequences.starts)
    lengths = np.diff(starts)
    if spec.method == "position":
        features = [f"p{position + 1}_{name}" for position in range(sequences.starts[1]) for name in names]
        values = encode.by_position(sequences.letters, sequences.starts, lookup)
    elif spec.method == "mean":
        features = names
        values = encode.by_mean(letters, starts, lookup)
    else:
        features = [f"lag{lag + 1}_{a}_{b}" for lag, a, b in product(range(spec.max_lag), names, names)]
        values = encode.by_covariance(letters, starts, lookup, spec.max_lag)
        if n_short := int((lengths <= spec.max_lag).sum()):
            which = counted(n_short, "sequence is", "sequences are")
            context.warn(f"{which} too short for some lags, which are then 0. Lower `max_lag`.")
    summary = Lengths(shortest=lengths.min(), median=np.median(lengths), longest=lengths.max())
    return Table(sequences.ids, features, values, sequences.annotations), summary
