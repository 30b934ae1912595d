"""Reading molecules: SMILES files, tables with a column of SMILES, SD files, and ready fingerprints."""

import re

from consensa.datasets import Contents
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.readers.choices import choose_columns
from consensa_analysis.readers.formats import binary_format, format_of, opening, read_cells
from consensa_analysis.readers.molecules import text_files
from consensa_analysis.readers.molecules.assemble import assemble
from consensa_analysis.readers.molecules.columns import read_columns
from consensa_analysis.readers.molecules.records import Records
from consensa_analysis.readers.record import Record
from consensa_analysis.readers.source import Source, unreadable

_COMMENTS = re.compile(r"^#.*\n", re.MULTILINE)
_DELIMITED = re.compile(r'\s*+("|(\[[^]\s]*]|[^\s,;[])*+[,;]|(?=.*smiles).*[,;])', re.IGNORECASE)
"""A first line with quotes, or with a comma or semicolon that is not merely part of a name."""


def read(source: Source) -> tuple[Contents, Molecules]:
    if source.options.items == "columns":
        raise unreadable("Molecules are read one to a row, so leave `items` out.")
    records = _records(source)
    source.check_items(len(records.texts))
    return assemble(records)


def _records(source: Source) -> Records:
    options, source.record = source.options, Record()
    if binary_format(source):
        return read_columns(read_cells(source), options)
    start = opening(source)
    if source.suffix in (".sdf", ".sd", ".mol") or text_files.is_sdf(start):
        source.record.format = "sdf"
        return text_files.read_sdf(source.text, options, source.record)
    if source.suffix == ".fps" or text_files.is_fps(start):
        source.record.format = "fps"
        return text_files.read_fps(source.text)
    laid_out = options.separator or options.header_line is not None or format_of(source) != "delimited"
    if laid_out or source.suffix in (".csv", ".tsv") or _DELIMITED.match(_COMMENTS.sub("", start)[:2000]):
        return read_columns(read_cells(source), options)
    source.record.format = "lines"
    cells, first_line = text_files.split_lines(source.text, source.record)
    choose_columns(source.record, options)
    return read_columns(cells, options, first_line)
