"""The one path by which a file becomes a dataset.

Each dataset type has a module or package of its name here, with `read(source) -> (Contents, dataclass)`.
The tables of `single_cell` come in formats of their own.
"""

import re
from importlib import import_module

from consensa.datasets import Contents, DatasetType
from consensa_analysis.readers import names, single_cell
from consensa_analysis.readers.annotations import is_cls
from consensa_analysis.readers.cells import Cells
from consensa_analysis.readers.choices import with_options_of_reading
from consensa_analysis.readers.formats import binary_format, opening, read_cells
from consensa_analysis.readers.source import Source

_SUFFIXES: dict[DatasetType, tuple[str, ...]] = {
    "molecules": (".smi", ".smiles", ".ism", ".sdf", ".sd", ".mol", ".fps"),
    "sequences": (".fasta", ".fa", ".faa", ".fas", ".pep"),
    "proteins": (".zip", ".tar", ".tgz", ".pdb", ".ent", ".cif", ".pssm", ".hssp", ".a3m", ".aln", ".sto"),
    "annotations": (".cls",),
    "gene_sets": (".gmt", ".grp"),
}
_CONTENTS: dict[DatasetType, str] = {
    "molecules": r"\A#FPS1|^M  END|V[23]000 *$",
    "sequences": r"\A\s*>.*\n\s*[A-Za-z*-]+\s*$",
    "proteins": r"\A(HEADER {4}|HSSP {2}|# STOCKHOLM|data_\S+\s*\n[#_])|^ATOM  [ \d]{5} |^Last position-specific",
}
_SMILES = r"^(?:Cl|Br|[BCNOPSFIbcnops]|\[[^\]\s]+\])(?:Cl|Br|[BCNOPSFIbcnops\d()=#/\\%.@+-]|\[[^\]\s]+\])*$"
_SURE_SMILES = r"[Cc]\(.+\)|c1cc"
"""A branch or an aromatic ring, which no word has."""
_BITS = r"^[01]{32,}$"


def read(source: Source) -> tuple[Contents, object]:
    """What was understood of the file, with the record of its reading, and its data in the form that is stored."""
    given = source.options = with_options_of_reading(source.options)
    try:
        reader = single_cell.reader_of(source)
        contents, data = single_cell.read(source, reader) if reader else _read_by_type(source)
    finally:
        source.kept.clear()
    source.check_items(contents.n_items)
    contents.warnings = [*source.record.all_notes(), *contents.warnings]
    contents.reading = source.record.reading(given)
    return contents, data


def _read_by_type(source: Source) -> tuple[Contents, object]:
    type = _type_of(source)
    if type == "molecules":  # Their header is found by other rules, so the cells that showed the type are dropped.
        source.kept.pop("cells", None)
        source.options = source.options.model_copy(update={"type": type})
    contents, data = import_module(f"{__name__}.{'table' if type == 'distances' else type}").read(source)
    return contents, data


def _type_of(source: Source) -> DatasetType:
    options = source.options
    if options.type:
        return options.type
    if options.matrix or options.smiles_column:
        return "distances" if options.matrix else "molecules"
    if by_suffix := next((type for type, suffixes in _SUFFIXES.items() if source.suffix in suffixes), None):
        return by_suffix
    if not binary_format(source):
        if source.start.startswith(b"PK\3\4") or source.start[257:262] == b"ustar":
            return "proteins"
        text = opening(source)
        if is_cls(text):
            return "annotations"
        if by_content := next((type for type, sign in _CONTENTS.items() if re.search(sign, text, re.MULTILINE)), None):
            return by_content
        if _lists_smiles(text):
            return "molecules"
    return "table" if options.items == "columns" or options.value_column else _by_columns(read_cells(source))


def _lists_smiles(text: str) -> bool:
    """Whether lines without a header start with structures, some of which could be nothing else."""
    firsts = [re.split(r"[\s,;]", line, maxsplit=1)[0] for line in text.split("\n", 20)[:20] if line.strip()]
    fitting = [cell for cell in firsts if re.match(_SMILES, cell)]
    return 5 * len(fitting) >= 4 * len(firsts) and any(re.search(_SURE_SMILES, cell) for cell in fitting)


def _by_columns(cells: Cells) -> DatasetType:
    is_all_numbers = cells.record.format == "npy" and not cells.strings - set(cells.record.having("id"))
    if cells.items or is_all_numbers:
        return "table"
    for pattern, content in ((names.SMILES, _SMILES), (names.FINGERPRINT, r"^(0x)?[0-9A-Fa-f]{16,}$")):
        for column in cells.first.columns(cells.named(pattern)):
            if 2 * column.str.contains(content).sum() >= len(column):
                return "molecules"
    height, width = min(len(cells.first.lines), 200), min(len(cells.header), 20)
    text = cells.first.text(range(height), range(width))
    if (telling := text.str.contains(f"{_SURE_SMILES}|{_BITS}")).any():
        fitting = telling & text.str.contains(f"{_SMILES}|{_BITS}")
        if (2 * fitting.to_numpy().reshape(height, width).sum(axis=0) > height).any():
            return "molecules"
    if len(cells.header) <= 3:
        for column in cells.first.columns(cells.named(names.SEQUENCE)):
            if 2 * column.str.contains(r"^[A-Za-z*-]+$").sum() >= len(column):
                return "sequences"
    return "table"
