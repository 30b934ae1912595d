"""Reading molecules: SMILES files, tables with a column of SMILES, SD files, and ready fingerprints."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from consensa.datasets import Contents, Facts, LeftOut, lines_of
from consensa.schemas.clustering import DEFAULT_BITS, DEFAULT_FINGERPRINT
from consensa.wording import listing
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.readers.choices import choose_columns
from consensa_analysis.readers.formats import binary_format, format_of, opening, read_cells
from consensa_analysis.readers.molecules import text_files
from consensa_analysis.readers.molecules.columns import read_columns
from consensa_analysis.readers.molecules.records import Records, decode
from consensa_analysis.readers.record import Record, contents_of
from consensa_analysis.readers.source import Source, unreadable
from consensa_engine.arrays import Array, Ints
from consensa_engine.chem import library

_COMMENTS = re.compile(r"^#.*\n", re.MULTILINE)
_DELIMITED = re.compile(r'\s*+("|(\[[^]\s]*]|[^\s,;[])*+[,;]|(?=.*smiles).*[,;])', re.IGNORECASE)
"""A first line with quotes, or with a comma or semicolon that is not merely part of a name."""
_MOST_LISTED = 10_000


def read(source: Source) -> tuple[Contents, Molecules]:
    if source.options.items == "columns":
        raise unreadable("Molecules are read one to a row, so leave `items` out.")
    records = _records(source)
    source.check_items(len(records.texts))
    return _assemble(records)


def _records(source: Source) -> Records:
    options = source.options
    source.record = Record()
    if binary_format(source):
        return read_columns(read_cells(source), options)
    start = opening(source)
    if source.suffix in (".sdf", ".sd", ".mol") or re.search(r"\nM  END(\s|$)", start):
        source.record.format = "sdf"
        return text_files.read_sdf(source.text, options, source.record)
    if source.suffix == ".fps" or start.startswith(("#FPS1", "#num_bits=")):
        source.record.format = "fps"
        return text_files.read_fps(source.text)
    laid_out = options.separator or options.header_line is not None or format_of(source) != "delimited"
    if laid_out or source.suffix in (".csv", ".tsv") or _DELIMITED.match(_COMMENTS.sub("", start)[:2000]):
        return read_columns(read_cells(source), options)
    source.record.format = "lines"
    cells, first_line = text_files.split_lines(source.text, source.record)
    choose_columns(source.record, options)
    return read_columns(cells, options, first_line)


def _assemble(records: Records) -> tuple[Contents, Molecules]:
    parsed: list[library.Parsed] = []
    if records.form in ("smiles", "mol"):
        answers = library.parse(records.texts, records.form == "mol", DEFAULT_FINGERPRINT, DEFAULT_BITS)
        parsed = [answer for answer in answers if not isinstance(answer, str)]
        rows, length = [a if isinstance(a, str) else a.fingerprint for a in answers], DEFAULT_BITS
    else:
        rows, length = decode(records)
    ids, warnings = _unique_ids(records.ids)
    kept = [index for index, row in enumerate(rows) if isinstance(row, bytes)]
    left_out = [
        LeftOut(id=id, line=line, reason=row)
        for id, line, row in zip(ids, records.lines, rows, strict=True)
        if isinstance(row, str)
    ]
    if not kept:
        raise unreadable(
            f"No molecule could be read: {_faults(left_out)}." if left_out else "The file holds no molecule.",
            lines_of(left_out),
            [record.id for record in left_out],
        )
    packed = [row for row in rows if isinstance(row, bytes)]
    smiles = [entry.smiles for entry in parsed] or None
    molecules = Molecules(
        ids=[ids[index] for index in kept],
        smiles=smiles,
        fingerprint=DEFAULT_FINGERPRINT if smiles else None,
        words=np.frombuffer(b"".join(packed), np.uint64).reshape(len(kept), -1),
        length=length,
        duplicate_of=_duplicates(packed, smiles),
        annotations={name: [cells[index] for index in kept] for name, cells in records.annotations.items()},
    )
    if left_out:
        warnings.insert(0, f"Left out {len(left_out):,} of {len(rows):,} records: {_faults(left_out)}.")
    stripped = np.array([entry.stripped for entry in parsed], np.bool_)
    return _describe(molecules, stripped, len(set(packed)), left_out, warnings), molecules


def _describe(
    molecules: Molecules, stripped: Array, distinct: int, left_out: list[LeftOut], warnings: list[str]
) -> Contents:
    def named(flags: Array) -> list[str]:
        return [molecules.ids[index] for index in np.flatnonzero(flags)]

    set_bits = np.bitwise_count(molecules.words).sum(axis=1)
    salts, repeats, empty = named(stripped), named(molecules.duplicate_of >= 0), named(set_bits == 0)
    notes = [
        ("Stripped salts or solvents from", salts),
        (f"Kept duplicates of an earlier {'structure' if molecules.smiles else 'fingerprint'}:", repeats),
        ("Kept empty fingerprints, which are at distance 0 from one another:", empty),
    ]
    counts = {"stripped": len(salts), "duplicates": len(repeats), "empty": len(empty), "left_out": len(left_out)}
    uniform = named((set_bits == 0) | (set_bits == molecules.length))
    facts = Facts(n_distinct=distinct, minimum=0, maximum=1, constant_items=uniform[:100], zero_items=empty[:100])
    facts.counts = {"structures": len(molecules.smiles or []), **counts}
    warnings = warnings + [f"{note} {listing(ids)}." for note, ids in notes if ids]
    more = {"n_features": molecules.length, "items": "rows", "warnings": warnings, "left_out": left_out[:_MOST_LISTED]}
    return contents_of("molecules", molecules.ids, molecules.annotations, facts, **more)


def _faults(left_out: list[LeftOut]) -> str:
    shown = [f"{record.id[:60]!r} on line {record.line} ({record.reason})" for record in left_out[:3]]
    return "; ".join(shown) + (f"; and {len(left_out) - 3:,} more" if len(left_out) > 3 else "")


def _unique_ids(given: list[str]) -> tuple[list[str], list[str]]:
    """A record without an id takes its number in the file. A repeated id gets `-2`, `-3` and so on."""
    taken, seen, suffixes, ids = set(given), set[str](), Counter[str](), []
    for number, written in enumerate(given, 1):
        id = stem = written or str(number)
        while id in taken and (not written or written in seen):
            suffixes[stem] += 1
            id = f"{stem}-{suffixes[stem] + 1}"
        seen.add(written)
        taken.add(id)
        ids.append(id)
    renamed = [id for id, written in zip(ids, given, strict=True) if written and id != written]
    unnamed = [id for id, written in zip(ids, given, strict=True) if not written] if any(given) else []
    notes = {"Repeated ids were given a suffix": renamed, "Records without an id were numbered": unnamed}
    return ids, [f"{note}: {listing(names)}." for note, names in notes.items() if names]


def _duplicates(fingerprints: list[bytes], smiles: list[str] | None) -> Ints:
    """Only structures that share a fingerprint can be the same, so only they are put into canonical form."""
    earlier = _first_equal(fingerprints)
    if smiles is None:
        return earlier
    suspects = np.union1d(np.flatnonzero(earlier >= 0), earlier[earlier >= 0])
    among = _first_equal(library.canonical([smiles[index] for index in suspects]))
    earlier[suspects] = np.where(among >= 0, suspects[among], -1)
    return earlier


def _first_equal(values: Sequence[Hashable]) -> Ints:
    first: dict[Hashable, int] = {}
    firsts = np.array([first.setdefault(value, index) for index, value in enumerate(values)], np.int64)
    return np.where(firsts == np.arange(len(values)), -1, firsts)
