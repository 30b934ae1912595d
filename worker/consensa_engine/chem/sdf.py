"""Writing structures and their data as an SD file."""

import re
from collections.abc import Mapping

from rdkit import Chem
from rdkit.Chem import rdDepictor

from consensa_engine.chem.structures import molecule_of


def sdf_record(smiles: str, title: str, tags: Mapping[str, object]) -> bytes:
    """Write one record of an SD file, with 2D coordinates and its stereochemistry.

    Parameters
    ----------
    smiles
        The structure, as `library.parse` gave it.
    title
        The record's first line.
    tags
        Data fields by name. None and empty text are left out.

    Returns
    -------
    bytes
        UTF-8. Text is put on one line, and can end neither its field nor the record.

    Examples
    --------
    >>> sdf_record("CCO", "ethanol", {"rank": 1}).decode().splitlines()[-5:]
    ['M  END', '>  <rank>', '1', '', '$$$$']
    """
    molecule = molecule_of(smiles)
    Chem.AssignStereochemistry(molecule, cleanIt=True)
    rdDepictor.Compute2DCoords(molecule)
    molecule.SetProp("_Name", _one_line(title))
    fields = "".join(
        f">  <{re.sub('[<>]', '_', _one_line(name))}>\n{text}\n\n"
        for name, value in tags.items()
        if value is not None and (text := _one_line(str(value)))
    )
    return f"{Chem.MolToMolBlock(molecule)}{fields}$$$$\n".encode()


def _one_line(text: str) -> str:
    """A line that starts with `$$$$` would end the record, so it is indented."""
    line = " ".join(text.split())
    return f" {line}" if line.startswith("$$$$") else line
