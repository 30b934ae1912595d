"""What a job's items are called: samples, genes, cells or compounds.

Code and messages say "item" throughout. A summary, its warnings and a report put the reader's word in its place.
"""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from consensa.datasets import Dataset
from consensa.errors import NotFound
from consensa.schemas.descriptors import RESIDUES
from consensa.schemas.genes import is_tall, turned_by_format
from consensa.spec import Result, Spec
from consensa.wording import counted
from consensa_analysis.data.table import Table
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.preparation.genes import items_are_genes

_BY_TYPE = {"molecules": "compound", "sequences": "sequence", "proteins": "chain"}
_BY_ID_HEADING = {
    "sample": "sample|specimen|cell.?line",
    "patient": "patient",
    "gene": "gene|probe|transcript",
    "protein": "protein",
    "peptide": "peptide",
    "metabolite": "metabolite",
    "compound": "compound|molecule|drug",
    "cell": "cell",
    "amino acid": "amino.?acid|residue",
}
_CELL_FORMATS = {"h5ad", "anndata", "10x", "10x_h5", "matrix_market", "sparse", "fcs"}
_CELL_ID = re.compile(r"[ACGT]{12,}(-\d+)?$|^cell[ _.-]?\d", re.IGNORECASE)

_QUOTED = r"""`[^`]*`|(?<!\w)'[^']*'(?!\w)|"[^"]*"|\bas (?:the )?items\b"""
_ITEM = r"(?<![\w./=-])(?P<article>[Aa]n )?(?P<word>[Ii]tem(?:s|(?! \d)))(?![\w=/-]|\.\w)"


class Verbatim(str):
    """Text that holds the user's own words, and so is shown exactly as it is."""

    __slots__ = ()


@dataclass(frozen=True)
class Noun:
    """The reader's word for an item.

    Examples
    --------
    >>> Noun("gene").reword("An item of 'item list' moved, so 2 items stay. See `items`.")
    "A gene of 'item list' moved, so 2 genes stay. See `items`."
    """

    one: str = "item"
    users_names: tuple[str, ...] = ()
    """The names of files and columns that hold the word "item" themselves."""

    @property
    def several(self) -> str:
        return f"{self.one}s"

    def counted(self, count: int) -> str:
        return counted(count, self.one)

    def some_of(self, count: int, total: int) -> str:
        """`400 of 1,200 genes`, or `400 genes` if that is all of them."""
        return self.counted(total) if count == total else f"{count:,} of {self.counted(total)}"

    def reword(self, text: str) -> str:
        """The text with this word for "item", except in quotations and in the user's names."""
        if isinstance(text, Verbatim) or "tem" not in text:
            return text
        kept = "|".join([*map(re.escape, self.users_names), _QUOTED])
        return re.sub(f"{kept}|{_ITEM}", self._replacement, text)

    def _replacement(self, match: re.Match[str]) -> str:
        if not match["word"]:
            return match[0]
        words = self.several if match["word"].endswith("s") else self.one
        if match["article"]:
            words = f"{'an' if words[0] in 'aeiou' else 'a'} {words}"
        return words.capitalize() if match[0][0].isupper() else words


def noun_of(spec: Spec[Any], result: Result, storage: Storage) -> Noun:
    """The word for the items of the job's dataset or, without one, for those of the job that it builds on."""
    dataset, kind = None, spec.kind
    with suppress(NotFound):  # The earlier job may have been deleted.
        dataset, kind = _dataset_of(vars(spec), storage)
    if dataset is None:
        return Noun("sample")
    names = [dataset.filename, *dataset.annotations]
    if annotations := getattr(spec, "annotations", None):
        with suppress(NotFound):
            added = storage.dataset(annotations)
            names += [added.filename, *added.annotations]
    preparation = getattr(getattr(result, "preprocessing", None), "summary", None) or ""
    if "genes as the items" in preparation:
        one = "gene"
    elif kind == "linkage_grid":  # Its items are seldom samples, so unknown ones get a neutral word.
        one = "gene" if turned_by_format(dataset) else _word_for(dataset, "gene" if is_tall(dataset) else "profile")
    else:
        one = _word_for(dataset, "sample")
    return Noun(one, tuple(name for name in names if re.search(_ITEM, name)))


def _dataset_of(fields: Mapping[str, Any], storage: Storage) -> tuple[Dataset | None, str]:
    """And the kind of the job that names it."""
    if id := fields.get("dataset") or _first(fields.get("views")):
        return storage.dataset(id), fields["kind"]
    if job := fields.get("job") or _first(fields.get("jobs")):
        return _dataset_of(storage.job(job).spec, storage)
    return None, fields["kind"]


def _first(ids: Iterable[str] | Mapping[str, str] | None) -> str | None:
    return next(iter(ids.values() if isinstance(ids, Mapping) else ids or []), None)


def _word_for(dataset: Dataset, otherwise: str) -> str:
    """By the dataset's type, then its format, then the heading of its ids, then the look of the ids."""
    ids = dataset.first_ids
    if dataset.type in _BY_TYPE:
        return _BY_TYPE[dataset.type]
    if dataset.reading and dataset.reading.format in _CELL_FORMATS:
        return "cell"
    if dataset.items != "columns":
        for word, heading in _BY_ID_HEADING.items():
            if re.match(heading, dataset.id_column or "", re.IGNORECASE):
                return word
    if ids and all(map(_CELL_ID.search, ids)):
        return "cell"
    if dataset.n_items == len(RESIDUES) and set(ids) <= set(RESIDUES):
        return "amino acid"
    names_alone = Table(ids, dataset.first_features, np.empty((0, 0)))
    return "gene" if "rows_seem_genes" in dataset.facts.counts or items_are_genes(dataset, names_alone) else otherwise
