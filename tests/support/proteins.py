"""Made-up proteins, whose alignments coevolve at some of their contacts, and the files that describe them."""

import io
import zipfile
from dataclasses import dataclass

import gemmi
import numpy as np
from scipy.spatial.distance import cdist

from consensa_engine.protein.residues import BLOSUM62, LETTERS
from testbed.data import upload_file


@dataclass
class Protein:
    sequence: str
    places: np.ndarray
    rows: list[str]
    coevolving: int

    def contacts(self):
        """Pairs of positions, from 1."""
        close = np.triu(cdist(self.places, self.places) < 8, 6)
        return {(i + 1, j + 1) for i, j in np.argwhere(close).tolist()}


def protein(seed, length=50, depth=80):
    """A compact walk. In its alignment, disjoint long-range contacts carry opposite charges."""
    random, places = np.random.default_rng(seed), np.zeros((1, 3))
    while len(places) < length:
        steps = random.normal(size=(6, 3))
        tried = places[-1] + 3.8 * steps / np.linalg.norm(steps, axis=1, keepdims=True)
        clashes = (cdist(tried, places[:-1]) < 5).sum(axis=1)
        places = np.vstack([places, tried[np.argmin(10 * clashes + np.linalg.norm(tried, axis=1))]])
    places = places.round(3)
    letters = np.array(list(LETTERS))
    rows = np.where(
        random.random((depth, length)) < 0.5, random.choice(letters, length), random.choice(letters, (depth, length))
    )
    free = set(range(length))
    for i, j in random.permutation(np.argwhere(np.triu(cdist(places, places) < 8, 24))):
        if {i, j} <= free:
            free -= {i, j}
            rows[:, [i, j]] = np.where(random.random((depth, 1)) < 0.5, ["K", "E"], ["E", "K"])
    rows = ["".join(row) for row in rows]
    return Protein(rows[0], places, rows, (length - len(free)) // 2)


def atom(name, residue, number, place, chain="A", altloc=" ", code=" ", record="ATOM"):
    x, y, z = place
    return (
        f"{record:<6}    1  {name:<3}{altloc}{residue:>3} {chain}{number:>4}{code}   "
        f"{x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00           {name[0]}\n"
    )


def pdb(protein, chain="A", first=1, missing=(), shift=0):
    """Cα and Cβ share a place. `missing` has positions from 0."""
    return "".join(
        atom(name, gemmi.expand_one_letter(letter, gemmi.ResidueKind.AA), first + i, place + shift, chain)
        for i, (letter, place) in enumerate(zip(protein.sequence, protein.places, strict=True))
        for name in ("CA", "CB")
        if i not in missing
    )


def mmcif(pdb_text):
    structure = gemmi.read_pdb_string(pdb_text)
    structure.setup_entities()
    return structure.make_mmcif_document().as_string()


def pssm(sequence, scores=None, width=4):
    scores = BLOSUM62[[LETTERS.index(letter) for letter in sequence]] if scores is None else scores
    header = "".join(f"{letter:>{width}}" for letter in LETTERS) + "".join(f"{letter:>4}" for letter in LETTERS)
    rows = [
        f"{n:5} {letter}  " + "".join(f"{score:{width}.0f}" for score in row) + "    5" * 20 + "  0.50 inf"
        for n, (letter, row) in enumerate(zip(sequence, scores, strict=True), 1)
    ]
    title = "Last position-specific scoring matrix computed"
    return "\n".join(["", title, " " * 9 + header, *rows, "", "   K   Lambda", "PSI Gapped  0.0479  0.2670", ""])


def fasta(rows):
    return "".join(f">row{n}\n{row}\n" for n, row in enumerate(rows))


def files_of(proteins, forms=("pdb", "pssm", "fasta")):
    """`proteins` by stem, as texts by path."""
    writers = {"pdb": pdb, "pssm": lambda p: pssm(p.sequence), "fasta": lambda p: fasta(p.rows)}
    return {f"{form}/{stem}.{form}": writers[form](each) for stem, each in proteins.items() for form in forms}


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def upload(client, files):
    return upload_file(client, zipped(files), "proteins.zip")
