"""Telling which type of dataset a file holds: by the upload's options, then its suffix, then its content."""

import re

from consensa.datasets import DatasetType
from consensa_analysis.readers import names
from consensa_analysis.readers.annotations import is_cls
from consensa_analysis.readers.cells import Cells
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
_HEX = r"^(0x)?[0-9A-Fa-f]{16,}$"


def type_of(source: Source) -> DatasetType:
    options = source.options
    if options.type:
        return options.type
    if options.matrix or options.smiles_column:
        return "distances" if options.matrix else "molecules"
    if by_suffix := next((type for type, suffixes in _SUFFIXES.items() if source.suffix in suffixes), None):
        return by_suffix
    if not binary_format(source):
        if source.is_archive:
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
    if _named_column_holds(cells, names.SMILES, _SMILES) or _named_column_holds(cells, names.FINGERPRINT, _HEX):
        return "molecules"
    if _any_column_holds_molecules(cells):
        return "molecules"
    is_list = len(cells.header) <= 3 and _named_column_holds(cells, names.SEQUENCE, r"^[A-Za-z*-]+$")
    return "sequences" if is_list else "table"


def _named_column_holds(cells: Cells, name: re.Pattern[str], content: str) -> bool:
    """Whether half of the first cells fit, in any column of this name."""
    columns = cells.first.columns(cells.named(name))
    return any(2 * column.str.contains(content).sum() >= len(column) for column in columns)


def _any_column_holds_molecules(cells: Cells) -> bool:
    """Whether one of the first columns has mostly what can only be structures or fingerprints."""
    height, width = min(len(cells.first.lines), 200), min(len(cells.header), 20)
    text = cells.first.text(range(height), range(width))
    if not (telling := text.str.contains(f"{_SURE_SMILES}|{_BITS}")).any():
        return False
    fitting = telling & text.str.contains(f"{_SMILES}|{_BITS}")
    return bool((2 * fitting.to_numpy().reshape(height, width).sum(axis=0) > height).any())
