"""Reading protein structures, profiles and alignments, from an archive or from one file."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from consensa.datasets import Contents, Facts, LeftOut, lines_of
from consensa.errors import InvalidInput
from consensa.schemas.proteins import LONGEST, MOST_ROWS, SHORTEST, ProteinCounts, first_causes
from consensa.wording import listing
from consensa_analysis.data.proteins import Proteins
from consensa_analysis.readers.proteins.collect import Collection, collect
from consensa_analysis.readers.proteins.parts import Parts, Structure
from consensa_analysis.readers.record import contents_of
from consensa_analysis.readers.source import Source, unreadable
from consensa_engine.arrays import Array
from consensa_engine.protein.chain import Chain
from consensa_engine.protein.matching import match, query_row
from consensa_engine.protein.residues import GAP, encode


def read(source: Source) -> tuple[Contents, Proteins]:
    files = collect(source)
    assembly = _assemble(files)
    chains, left_out = assembly.chains, files.left_out + assembly.left_out
    if not chains:
        message = f"The upload holds no usable protein chain.{first_causes(left_out)}"
        if source.is_archive and source.options.type != "proteins" and not files.parts:
            message += " An archive is read as protein files or single cells. Upload any other file unpacked."
        raise unreadable(message, lines_of(left_out), [entry.id for entry in left_out])
    profiled = [chain for chain in chains if chain.has_profile]
    solved = [chain for chain in profiled if chain.coordinates is not None]
    counts = ProteinCounts(
        profiled=len(profiled),
        structures=sum(chain.coordinates is not None for chain in chains),
        alignments=sum(chain.alignment is not None for chain in chains),
        trainable=len(solved),
        contacts=sum(int((chain.contacts() == 1).sum()) for chain in chains),
        cells=sum(len(chain) ** 2 for chain in profiled),
        longest=max(map(len, profiled), default=0),
        most_rows=max(chain.depth for chain in chains),
        largest_alignment=max((chain.alignment.size for chain in chains if chain.alignment is not None), default=0),
    )
    notes = [
        ("Could not use {}; `left_out` gives each cause.", [entry.id for entry in left_out]),
        (f"The alignments of {{}} were thinned evenly to {MOST_ROWS:,} rows.", assembly.sampled),
        ("The structures of {} have no side chains, so their contacts are those of Cα atoms.", assembly.backbones),
    ]
    warnings = [note.format(listing(names)) for note, names in notes if names]
    ids, facts = [chain.name for chain in chains], Facts(counts=counts.model_dump())
    return contents_of("proteins", ids, [], facts, warnings=warnings, left_out=left_out), Proteins(chains)


@dataclass
class Assembly:
    chains: list[Chain] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    sampled: list[str] = field(default_factory=list)
    """Chains whose alignments were thinned."""
    backbones: list[str] = field(default_factory=list)
    """Chains whose structures have no side chains."""


def _assemble(files: Collection) -> Assembly:
    """One chain for each stem with a profile, alignment or sequence, and one for each chain of a lone structure."""
    assembly, owners = Assembly(), _structure_owners(files.parts)
    for stem, parts in sorted(files.parts.items()):
        if stem in owners:
            each = [replace(parts, structures=files.parts[owners[stem]].structures)]
        else:
            each = [] if stem in owners.values() else _split(parts)
        for one in each:
            try:
                chain = _chain(one, assembly)
            except InvalidInput as error:
                assembly.left_out.append(LeftOut(id=one.name, reason=error.detail))
            else:
                family = files.families.get(one.name.lower(), files.families.get(stem))
                assembly.chains.append(replace(chain, family=family))
    return assembly


def _structure_owners(parts: dict[str, Parts]) -> dict[str, str]:
    """For each stem that describes a chain, the stem whose structures it is matched to.

    That is its entry, or one that differs by a last word: `1abc.pdb` for `1abc_A.pssm`, `T1-D1.pdb` for `T1.pssm`.
    A chain's letter after a PDB id counts as a word, as in `1abcA.pssm`.
    """

    def shorter(stem: str) -> str:
        return re.sub(r"[-_.][^-_.]+$|(?<=^\d[a-z\d]{3})[a-z]$", "", stem)

    profiled = {stem for stem, entry in parts.items() if entry.profile or entry.alignment}
    entries = {stem for stem in map(shorter, profiled) if stem in parts and parts[stem].structures}
    described = profiled | {stem for stem, entry in parts.items() if entry.sequence and stem not in entries}
    structures = {stem: stem for stem, entry in parts.items() if entry.structures}
    spare = {shorter(stem): stem for stem in sorted(structures, reverse=True) if stem not in profiled}
    return {stem: structures.get(stem) or structures.get(shorter(stem)) or spare.get(stem, stem) for stem in described}


def _split(parts: Parts) -> list[Parts]:
    names = [f"{parts.name}_{each.label}" for each in parts.structures] if len(parts.structures) > 1 else [parts.name]
    return [Parts(name, [each]) for name, each in zip(names, parts.structures, strict=False)]


def _chain(parts: Parts, assembly: Assembly) -> Chain:
    stated = parts.profile.sequence if parts.profile else parts.sequence
    rows = parts.alignment.rows if parts.alignment else []
    if not rows and not parts.profile and parts.sequence and not parts.listed:
        rows = [parts.sequence]
    references = [stated] if stated else [structure.sequence for structure in parts.structures]
    query = rows[query_row(rows, references, whole=bool(stated))] if rows else ""
    sequence = parts.profile.sequence if parts.profile else query.replace("-", "") if rows else references[0]
    if not SHORTEST <= len(sequence) <= LONGEST:
        raise unreadable(f"It has {len(sequence):,} residues; a chain must have {SHORTEST} to {LONGEST:,}.")
    if parts.sequence and match(sequence, parts.sequence) is None:
        raise unreadable("Its FASTA sequence is not that of its profile or alignment.")
    alignment = _columns(sequence, query, rows) if rows else None
    if alignment is not None and len(alignment) > MOST_ROWS:
        alignment = alignment[np.arange(MOST_ROWS) * len(alignment) // MOST_ROWS]
        assembly.sampled.append(parts.name)
    chain = Chain(parts.name, sequence, parts.profile.scores if parts.profile else None, alignment)
    return _placed(chain, parts.structures, assembly) if parts.structures else chain


def _columns(sequence: str, query: str, rows: list[str]) -> Array:
    """The distinct rows, the query first, with one column for each residue of `sequence`."""
    places = match(sequence, query.replace("-", ""))
    if places is None:
        raise unreadable("No row of its alignment has the sequence of its profile.")
    columns = np.array([column for column, letter in enumerate(query) if letter != "-"])[places]
    codes = encode("".join([query, *rows])).reshape(-1, len(query))[:, columns]
    codes[:, places < 0] = GAP
    codes[0] = encode(sequence)
    distinct = dict.fromkeys(map(bytes, [codes[0], *codes[codes.min(axis=1) < GAP]]))
    return np.frombuffer(b"".join(distinct), np.uint8).reshape(-1, len(sequence))


def _placed(chain: Chain, structures: list[Structure], assembly: Assembly) -> Chain:
    """With the coordinates of the matching chain that its name ends in; failing that, of the most complete."""
    matches = [(each, match(chain.sequence, each.sequence, each.breaks)) for each in structures]
    fitting = [(each, places) for each, places in matches if places is not None and (places >= 0).sum() >= SHORTEST]
    if not fitting:
        reason = "No chain of its structure has the sequence of its profile, so the structure is not used."
        assembly.left_out.append(LeftOut(id=chain.name, reason=reason))
        return chain
    named = re.sub(r"^.*[-_.]|^\d[A-Za-z\d]{3}", "", chain.name)
    structure, places = max(fitting, key=lambda fit: (fit[0].label == named, (fit[1] >= 0).sum()))
    if not structure.has_side_chains:
        assembly.backbones.append(chain.name)
    coordinates = structure.coordinates[places]
    coordinates[places < 0] = np.nan
    return replace(chain, coordinates=coordinates)
