"""From stored molecules to fingerprints under a metric."""

from dataclasses import replace

import numpy as np

from consensa.preprocess import Preprocess, Preprocessed
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.data.table import Table
from consensa_analysis.preparation.plans import named_steps_only
from consensa_analysis.preparation.tables import Prepared, prepare_table
from consensa_engine.arrays import Floats
from consensa_engine.distances.bits import Bits
from consensa_engine.preprocess.transform import Transform
from consensa_engine.space import Space


def fingerprints(molecules: Molecules, name: str | None, bits: int) -> Bits | Floats:
    """Packed bits, or for crippen a table of counts. With no `name`, those that were stored."""
    if name is None or (name, bits) == (molecules.fingerprint, molecules.length):
        return Bits(molecules.words, molecules.length)
    from consensa_engine.chem import library
    from consensa_engine.chem.fingerprints import encoder

    assert molecules.smiles is not None
    form = encoder(name, bits)
    if (name, bits) not in molecules.derived:
        rows = np.frombuffer(library.fingerprints(molecules.smiles, name, bits), "<u2" if form.counts else np.uint64)
        molecules.derived[name, bits] = rows.reshape(len(molecules.ids), -1)
    rows = molecules.derived[name, bits]
    return rows.astype(np.float64) if form.counts else Bits(rows, form.length)


def fingerprint_phrase(name: str | None, length: int) -> str:
    if name == "crippen":
        return f"counts of {length} Crippen atom types"
    if name == "maccs":
        return f"{length} MACCS keys"
    return f"{length:,}-bit {name.upper() if name else 'uploaded'} fingerprints"


def prepare_molecules(
    molecules: Molecules, name: str | None, bits: int, preprocess: Preprocess, metric: str
) -> Prepared:
    """Fingerprints take no automatic step. Bits stay packed unless a step is named."""
    space = Space(fingerprints(molecules, name, bits), metric)
    first = f"Described each molecule by {fingerprint_phrase(name, space.n_features)}"
    first += "." if name is None else ", after stripping salts (RDKit)."
    prepared = Prepared(space, Transform(), Preprocessed(n_features=space.n_features, scale="none"))
    if preprocess.changes_values or preprocess.top_features:
        table = Table(molecules.ids, [str(bit) for bit in range(space.n_features)], space.coordinates())
        prepared = prepare_table(table, named_steps_only(preprocess, scale=False), metric)
    record = prepared.record.model_copy(update={"steps": [first, *prepared.record.steps]})
    return replace(prepared, record=record, measurement=None)
