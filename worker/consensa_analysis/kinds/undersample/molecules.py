"""Undersampling molecules: their fingerprints as features, and the kept ones as a dataset and a table."""

import numpy as np

from consensa.datasets import Contents, Dataset
from consensa.kinds.undersample import Undersample
from consensa_analysis.compounds.activity import cleaned_column, interpret
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.preparation.molecules import fingerprints
from consensa_analysis.report.sheets import NamedColumns
from consensa_engine.balance.scaling import z_scorer
from consensa_engine.distances.bits import Bits
from consensa_engine.learn.network import FeatureRows


def fingerprint_rows(spec: Undersample, molecules: Molecules) -> FeatureRows:
    """Bits stay 0 and 1, since z-scores would let the rarest of them decide every distance. Counts are z-scored."""
    points = fingerprints(molecules, spec.fingerprint, spec.fingerprint_bits)
    if isinstance(points, Bits):
        return lambda rows: points[rows].unpack().astype(np.float32)
    return z_scorer(points)


def label_cells(spec: Undersample, molecules: Molecules) -> tuple[list[str | None], list[str]]:
    """Each molecule's class, or None if it was not tested, and warnings. With `hit`, the classes are hit and miss."""
    assert spec.label
    cells = cleaned_column(molecules.annotations[spec.label])
    if spec.hit is None:
        return [cell or None for cell in cells], []
    known = interpret(spec.label, cells, spec.hit)
    return [None if hits is None else "hit" if hits else "miss" for hits in known.hits or []], known.warnings


def kept_contents(source: Dataset, kept: Molecules) -> Contents:
    """The source's description, for some of its molecules."""
    ids = set(kept.ids)
    facts = {
        "n_distinct": len(np.unique(kept.words, axis=0)),
        "counts": {"structures": len(kept.smiles or []), "duplicates": int((kept.duplicate_of >= 0).sum())},
        "constant_items": [id for id in source.facts.constant_items if id in ids],
        "zero_items": [id for id in source.facts.zero_items if id in ids],
    }
    return Contents(
        type="molecules",
        n_items=len(kept.ids),
        n_features=kept.length,
        items="rows",
        first_ids=kept.ids[:10],
        annotations=list(kept.annotations),
        facts=source.facts.model_copy(update=facts),
    )


def molecule_columns(molecules: Molecules) -> NamedColumns:
    """As a table that can be uploaded again. Ready fingerprints are written as strings of 0 and 1."""
    yield "id", molecules.ids
    if molecules.smiles:
        yield "smiles", molecules.smiles
    else:
        digits = Bits(molecules.words, molecules.length).unpack() + ord("0")
        yield "fingerprint", [row.tobytes().decode() for row in digits]
    yield from molecules.annotations.items()
