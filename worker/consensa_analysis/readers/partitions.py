"""Reading clusterings of the same items: an id column, then a column of labels for each."""

from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from consensa.datasets import Contents, Facts, Upload
from consensa.wording import listing
from consensa_analysis.data.partitions import Partitions
from consensa_analysis.readers.annotation_text import annotations_of
from consensa_analysis.readers.cells import MISSING, Cells
from consensa_analysis.readers.choices import choose_columns
from consensa_analysis.readers.formats import read_cells
from consensa_analysis.readers.ids import read_ids
from consensa_analysis.readers.record import Record, contents_of
from consensa_analysis.readers.repeats import factorised, same_spelling
from consensa_analysis.readers.source import Source, unreadable
from consensa_engine.arrays import Array

_NOISE = ("-1", "-1.0")


@dataclass
class _Coded:
    """One column, as a number for each label. The text of a block is dropped as soon as it is coded."""

    codes: dict[str, int] = field(default_factory=dict)
    blocks: list[Array] = field(default_factory=list)

    def add(self, text: pl.Series) -> None:
        distinct, positions = factorised(same_spelling(text))
        codes = [self.codes.setdefault(label, len(self.codes)) for label in distinct]
        self.blocks.append(np.array(codes, np.min_scalar_type(len(self.codes)))[positions])

    def absent(self, missing: set[str]) -> set[str]:
        """The texts that are no label. -1 is noise, as in scikit-learn; but it, like -, may be one side of a split."""
        labels = self.codes.keys() - missing
        noise = set() if labels <= {*_NOISE, "1", "1.0", "+1"} else labels & {*_NOISE}
        return (self.codes.keys() & missing | noise) - ({"-"} if "+" in labels else set())

    def labels(self, missing: set[str]) -> Array:
        known = np.array([label not in missing for label in self.codes])
        numbers = np.where(known, np.cumsum(known) - 1, -1).astype(np.min_scalar_type(-len(known) - 1))
        return np.asarray(numbers[np.concatenate(self.blocks)])


def read(source: Source) -> tuple[Contents, Partitions]:
    options = source.options
    cells = _turned(source) if options.items == "columns" else read_cells(source)
    ids = read_ids(cells)
    cells.record.assign(cells.record.undecided(), "partition", "the dataset's type")
    columns = {column: _Coded() for column in cells.record.having("partition", "feature")}
    for block in cells.read():
        for coded, text in zip(columns.values(), block.columns(list(columns)), strict=True):
            coded.add(text)
    missing = {*MISSING, *(options.missing_values or [])}
    descriptions = annotations_of(cells, cells.record.having("annotation"), options)
    named = {cells.record.titles[column]: coded for column, coded in columns.items()}
    absent = {name: coded.absent(missing) for name, coded in named.items()}
    levels = {name: [label for label in named[name].codes if label not in absent[name]] for name in named}
    if not (kept := [name for name in named if levels[name]]):
        raise unreadable("The file has no column of labels beside its ids.")
    cells.record.assign([column for column in columns if not levels[cells.record.titles[column]]], "unused", "empty")
    unshared = [name for name in kept if len(levels[name]) == len(ids)]
    remarks = {
        "Columns {} hold no label, and were left out.": [name for name in named if not levels[name]],
        "In {}, -1 was read as noise: no label.": [name for name in named if absent[name] & {*_NOISE}],
        "{} was read as no label.": sorted(set().union(*absent.values()) - {"", *_NOISE}),
        "In {}, no two items share a label. If these are no clusterings, name them in `annotation_columns`.": unshared,
    }
    labels = np.stack([named[name].labels(absent[name]) for name in kept])
    sizes = sorted(len(levels[name]) for name in kept)
    counts = {"partitions": len(kept), "clusters": sum(sizes), "median_clusters": sizes[(len(sizes) - 1) // 2]}
    counts["patterns"] = pl.DataFrame(labels, orient="col").hash_rows().n_unique()
    empty = [ids[item] for item in np.flatnonzero(labels.max(axis=0) < 0)[:100]]
    facts = Facts(n_missing=int((labels < 0).sum()), empty_items=empty, counts=counts)
    warnings = [text.format(listing(which)) for text, which in remarks.items() if which]
    contents = contents_of("partitions", ids, [*kept, *descriptions], facts, warnings=warnings)
    return contents, Partitions(ids, kept, labels, [levels[name] for name in kept], descriptions)


def _turned(source: Source) -> Cells:
    """From a row for each clustering, with the items' ids in the header. `annotation_columns` then names rows."""
    described = Upload(annotation_columns=source.options.annotation_columns)
    source.options = source.options.model_copy(update={"annotation_columns": None})
    cells = read_cells(source)
    names, record = read_ids(cells), cells.record
    record.assign(record.undecided(), "feature", "the dataset's type")
    items, record.columns_are_items = record.having("feature"), True
    if not items:
        raise unreadable("The file has no column of labels beside its ids.")
    rows = zip(*(cells.columns[column] for column in items), strict=True)
    ids = [cells.header[column] for column in items]
    turned = Cells.of(["", *names], [ids, *map(list, rows)], [i + 1 for i in items], Record(roles={0: ("id", "")}))
    choose_columns(turned.record, described)
    return replace(turned, unit="Column")
