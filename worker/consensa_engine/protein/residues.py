"""The twenty amino acids: their codes, frequencies, substitution scores and physical properties."""

import numpy as np

from consensa_engine.arrays import Array

LETTERS = "ARNDCQEGHILKMFPSTWYV"
"""PSI-BLAST's order. A residue's code is its place here."""
GAP = 20
"""The code of a gap, and of any letter outside the twenty."""

BACKGROUND = np.array([78, 51, 45, 54, 19, 43, 63, 74, 22, 51, 90, 57, 22, 39, 52, 71, 58, 13, 32, 64]) / 998
"""Robinson and Robinson 1991."""

_BLOSUM62 = """
 4
-1  5
-2  0  6
-2 -2  1  6
 0 -3 -3 -3  9
-1  1  0  0 -3  5
-1  0  0  2 -4  2  5
 0 -2  0 -1 -3 -2 -2  6
-2  0  1 -1 -3  0  0 -2  8
-1 -3 -3 -3 -1 -3 -3 -4 -3  4
-1 -2 -3 -4 -1 -2 -3 -4 -3  2  4
-1  2  0 -1 -3  1  1 -2 -1 -3 -2  5
-1 -1 -2 -3 -1  0 -2 -3 -2  1  2 -1  5
-2 -3 -3 -3 -2 -3 -3 -3 -1  0  0 -3  0  6
-1 -2 -2 -1 -3 -1 -1 -2 -2 -3 -3 -1 -2 -4  7
 1 -1  1  0 -1  0  0  0 -1 -2 -2  0 -1 -2 -1  4
 0 -1  0 -1 -1 -1 -1 -2 -2 -1 -1 -1 -1 -2 -1  1  5
-3 -3 -4 -4 -2 -2 -3 -2 -2 -3 -2 -3 -1  1 -4 -3 -2 11
-2 -2 -2 -3 -2 -1 -2 -3  2 -1 -1 -2 -1  3 -3 -2 -2  2  7
 0 -3 -3 -3 -1 -2 -2 -3 -3  3  1 -2  1 -1 -2 -2  0 -3 -1  4
"""
_lower = np.zeros((20, 20))
_lower[np.tril_indices(20)] = np.array(_BLOSUM62.split(), float)
BLOSUM62 = _lower + np.tril(_lower, -1).T
"""In half bits (Henikoff and Henikoff 1992)."""

_HYDROPATHY = "1.8 -4.5 -3.5 -3.5 2.5 -3.5 -3.5 -.4 -3.2 4.5 3.8 -3.9 1.9 2.8 -1.6 -.8 -.7 -.9 -1.3 4.2"
_VOLUME = "89 173 114 111 109 144 138 60 153 167 167 169 163 190 113 89 116 228 194 140"


def _among(letters: str) -> Array:
    return np.array([letter in letters for letter in LETTERS], float)


def standardised(properties: Array) -> Array:
    """Columns over the 20 residues, with mean 0 and SD 1. A constant column becomes 0.

    In plain NumPy, since it runs on import, and reading an upload should not have to load numba.
    """
    spread = properties.std(axis=0)
    return np.asarray((properties - properties.mean(axis=0)) / np.where(spread > 0, spread, 1))


PROPERTIES = standardised(
    np.column_stack(
        [
            np.array(_HYDROPATHY.split(), float),
            np.array(_VOLUME.split(), float),
            _among("KR") - _among("DE"),
            _among("FWYH"),
            _among("VIT") - _among("ALM"),
            _among("C"),
        ]
    )
)
"""Hydropathy (Kyte and Doolittle 1982), volume (Zamyatnin 1972), charge, aromaticity, β-branching, cysteine."""

_CODES = np.full(256, GAP, np.uint8)
_CODES[list(LETTERS.encode())] = np.arange(20)


def encode(letters: str) -> Array:
    """Upper-case letters as uint8 codes."""
    return _CODES[np.frombuffer(letters.encode("ascii", "replace"), np.uint8)]
