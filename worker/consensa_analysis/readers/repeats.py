"""Names that occur more than once."""

from collections import Counter

import numpy as np
import polars as pl

from consensa.wording import listing
from consensa_engine.arrays import Ints


def same_spelling(text: pl.Series) -> pl.Series:
    """One form for text that looks the same: accents composed, and no-break spaces plain."""
    if text.str.len_bytes().sum() == text.str.len_chars().sum():  # All is ASCII.
        return text
    return text.str.normalize("NFC").str.replace_all("\u00a0", " ", literal=True)


def are_distinct(text: pl.Series) -> bool:
    """Sorting hashes is several times quicker than counting, which is needed only if two are equal."""
    return bool(np.diff(np.sort(text.hash().to_numpy())).all()) or text.n_unique() == len(text)


def repeated(names: list[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def made_unique(names: list[str]) -> list[str]:
    """The second `TP53` becomes `TP53 (2)`, and so on."""
    taken = set(names)
    if len(taken) == len(names):
        return names
    seen, unique = Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return unique


def numbered_if_repeated(names: list[str], what: str, notes: list[str]) -> list[str]:
    """`made_unique`, with a note that calls the names `what`."""
    unique = made_unique(names)
    if unique is not names:
        notes.append(f"The {what} {listing(repeated(names))} are duplicates. All were kept, and numbered.")
    return unique


def factorised(keys: pl.Series) -> tuple[list[str], Ints]:
    """The distinct keys in order of appearance, and each key's place among them."""
    distinct = keys.unique(maintain_order=True)
    return distinct.to_list(), keys.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int64)
