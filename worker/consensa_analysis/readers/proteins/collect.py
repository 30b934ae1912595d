"""Sorting an upload's files by stem."""

import csv
import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from consensa.datasets import LeftOut
from consensa.errors import InvalidInput
from consensa_analysis.readers.proteins.members import Member, open_members
from consensa_analysis.readers.proteins.parts import Alignment, Parts, read_hssp, read_pssm, read_sequences
from consensa_analysis.readers.proteins.structures import read_structures
from consensa_analysis.readers.source import Source, unreadable

_STRUCTURES = (".pdb", ".ent", ".pdb1", ".cif", ".mmcif")
_PSSMS = (".pssm", ".ascii_pssm")
_FASTA = (".fasta", ".fa", ".faa", ".fas", ".afa", ".mfa", ".a2m", ".a3m")
_OTHER_ALIGNMENTS = (".aln", ".msa", ".clustal", ".clw", ".sto", ".stk", ".sth", ".stockholm")
_SUFFIXES = (*_STRUCTURES, *_PSSMS, ".hssp", *_FASTA, *_OTHER_ALIGNMENTS)
_SIGNS = {
    ".hssp": r"\AHSSP",
    ".cif": r"^_atom_site\.",
    ".pdb": r"^ATOM  ",
    ".pssm": r"position-specific scoring matrix",
    ".fasta": r"\A\s*(>|# STOCKHOLM|CLUSTAL)",
}
"""How the format of a lone file without a known suffix shows."""


@dataclass
class Collection:
    parts: dict[str, Parts] = field(default_factory=dict)
    """By stem, in lower case."""
    families: dict[str, str] = field(default_factory=dict)
    left_out: list[LeftOut] = field(default_factory=list)

    def of(self, stem: str) -> Parts:
        return self.parts.setdefault(stem.lower(), Parts(stem))

    def put(self, stem: str, **given: Any) -> None:
        parts = self.of(stem)
        if taken := [name for name in given if getattr(parts, name)]:
            raise unreadable(
                f"Another file already gave the {taken[0].removesuffix('s')} of {stem}. Files belong together by "
                "their names, whatever their folders."
            )
        vars(parts).update(given)
        if "structures" not in given:
            parts.name = stem


def collect(source: Source) -> Collection:
    """A file that cannot be read is listed with the cause. The order of the files in an archive does not matter.

    Hidden files, which macOS adds to every archive, are passed over.
    """
    files = Collection()
    with open_members(source) as members:
        shown = [member for member in members if not member.path.name.startswith(".")]
        stems = {_stem(member).lower() for member in shown}
        for member in sorted(shown, key=lambda member: (member.path.suffix.lower() == ".hssp", member.name)):
            try:
                _read(member, files, stems, alone=len(shown) == 1)
            except InvalidInput as error:
                line = min(error.lines, default=None)
                files.left_out.append(LeftOut(id=member.name, line=line, reason=error.detail))
    return files


def _stem(member: Member) -> str:
    """Scripts call the profile of `x.fasta` `x.fasta.pssm`. The PDB's own archive calls entry 1abc `pdb1abc.ent`."""
    path = PurePosixPath(member.path.stem)
    stem = path.stem if path.suffix.lower() in _SUFFIXES else path.name
    return stem.removeprefix("pdb") if member.path.suffix == ".ent" else stem


def _read(member: Member, files: Collection, stems: set[str], alone: bool) -> None:
    stem, suffix = _stem(member), member.path.suffix.lower()
    if member.path.name.lower() == "index.tsv":
        files.families.update(_families(member.text()))
        return
    if alone and suffix not in _SUFFIXES:
        text = member.text()
        member = Member(member.name, lambda: text)
        suffix = next((suffix for suffix, sign in _SIGNS.items() if re.search(sign, text, re.MULTILINE)), "")
    if suffix not in _SUFFIXES:
        raise unreadable("It is not a structure, profile, alignment or sequence file.")
    text = member.text()
    if suffix in _STRUCTURES:
        files.put(stem, structures=read_structures(text, mmcif=suffix.endswith("cif")))
    elif suffix in _PSSMS:
        files.put(stem, profile=read_pssm(text))
    elif suffix == ".hssp":
        _add_hssp(files, stem, text)
    elif isinstance(read := read_sequences(text, suffix, stems), Alignment):
        files.put(stem, alignment=read)
    elif len(read) == 1:
        parts = files.of(stem)
        parts.sequence, parts.listed = read[0][1], False
    else:
        _add_listed(files, [(id, sequence) for id, sequence in read if alone or id.lower() in stems])


def _add_listed(files: Collection, records: list[tuple[str, str]]) -> None:
    """The sequences of a file that lists several chains. A chain's own file goes before them."""
    if not records:
        raise unreadable("Its sequences differ in length, so it is no alignment, and none is named after a file.")
    for id, sequence in records:
        if not (parts := files.of(id)).sequence:
            parts.sequence, parts.listed = sequence, True


def _add_hssp(files: Collection, stem: str, text: str) -> None:
    """HSSP files come last, and fill what a PSSM or an alignment has not."""
    distinct = {chain[0].sequence: (label, *chain) for label, chain in reversed(read_hssp(text).items())}
    for label, profile, alignment in distinct.values():
        parts = files.of(stem if len(distinct) == 1 else f"{stem}_{label}")
        parts.profile, parts.alignment = parts.profile or profile, parts.alignment or alignment


def _families(text: str) -> dict[str, str]:
    try:
        rows = list(csv.DictReader(text.splitlines(), delimiter="\t", restval=""))
    except csv.Error as error:
        raise unreadable(f"It is not a table: {error}.") from error
    if not rows or not {"id", "family_group"} <= set(rows[0]):
        raise unreadable("It lacks the columns `id` and `family_group`.")
    return {row["id"].strip().lower(): family for row in rows if (family := row["family_group"].strip())}
