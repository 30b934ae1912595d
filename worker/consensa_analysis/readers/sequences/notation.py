"""From sequences as people write them to the letters that are stored."""

import re

import numpy as np
import polars as pl

from consensa.datasets import LeftOut
from consensa.errors import InvalidInput
from consensa.schemas.descriptors import THREE_LETTERS
from consensa.wording import listing
from consensa_analysis.data.sequences import Gathered, Sequences

_CODE = "|".join(THREE_LETTERS)
_SPELLED_OUT = rf"^(?:(?:(?:{_CODE})-?)+|(?i:(?:{_CODE})(?:-(?:{_CODE})){{2,}}))$"
"""Three-letter codes. In one case throughout it takes three with hyphens, since ALA-GLY may be an aligned sequence."""
_FOREIGN = r"[^A-Za-z.\-]"
_NO_RESIDUES = r"^[.\-]*$"
_CHEMICAL = rf"^Ac-|-OH$|(?:{_CODE})-|-(?:{_CODE})"
"""An end group, or a three-letter code beside something else. Its letters are not residues, nor its hyphen a gap."""
_SURELY_NUCLEIC = 50
"""So many letters that are all A, C, G, T, U or N are unlikely to be protein."""


def gather(
    ids: list[str],
    written: pl.Series | list[str] | list[str | None],
    annotations: dict[str, list[str | None]],
    lines: pl.Series | None = None,
    column: str | None = None,
) -> Gathered:
    """Case, white space and a final stop (*) do not matter, and . is a gap. What is no sequence is left out."""
    texts = pl.Series(written, dtype=pl.String).fill_null("").str.replace_all(r"\s", "").str.strip_suffix("*")
    spelled_out = texts.str.contains(_SPELLED_OUT).arg_true()
    texts[spelled_out] = pl.Series(map(_one_letter_codes, texts[spelled_out]), dtype=pl.String)
    warnings = [f"Read {listing([ids[row] for row in spelled_out])} as three-letter codes."] if len(spelled_out) else []
    faulty = texts.str.contains(f"{_FOREIGN}|{_NO_RESIDUES}|{_CHEMICAL}")
    left_out = [
        LeftOut(id=ids[row], line=None if lines is None else lines[row], reason=_fault(texts[row]))
        for row in faulty.arg_true()
    ]
    if faulty.all():
        raise InvalidInput("no_sequences", f"No sequence can be used. {listing(ids[:1])}: {left_out[0].reason}")
    if left_out:
        named = listing([entry.id for entry in left_out])
        warnings.append(
            f"Left out {len(left_out):,} of {len(ids):,} sequences: {named}. The first: {left_out[0].reason}"
        )
        kept = (~faulty).arg_true().to_list()
        ids, texts = [ids[row] for row in kept], texts[kept]
        annotations = {name: [cells[row] for row in kept] for name, cells in annotations.items()}
    letters = np.frombuffer(texts.str.join().item().encode().upper().replace(b".", b"-"), np.uint8)
    sequences = Sequences(ids, letters, np.cumsum(np.append(0, texts.str.len_bytes())), annotations, column)
    if len(letters) >= _SURELY_NUCLEIC and set("ACG") < set(sequences.census) <= set("ACGTUN-"):
        warnings.append("The letters are those of DNA or RNA, but are read as amino acids. Translate them first.")
    return Gathered(sequences, left_out, warnings)


def _one_letter_codes(text: str) -> str:
    return "".join(THREE_LETTERS[code.title()] for code in re.findall(r"\w{3}", text))


def _fault(text: str) -> str:
    if foreign := re.search(_FOREIGN, text):
        return f"Position {foreign.start() + 1} holds {foreign[0]!r}, which is neither a residue nor a gap."
    if group := re.search(_CHEMICAL, text):
        return f"{group[0]!r} is chemical notation. Give the standard residues alone, without end groups."
    return "It has no residues."
