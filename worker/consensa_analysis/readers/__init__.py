"""The one path by which a file becomes a dataset.

Each dataset type has a module or package of its name here, with `read(source) -> (Contents, dataclass)`.
The tables of `single_cell` come in formats of their own.
"""

from importlib import import_module

from consensa.datasets import Contents
from consensa_analysis.readers import single_cell
from consensa_analysis.readers.choices import with_options_of_reading
from consensa_analysis.readers.dataset_type import type_of
from consensa_analysis.readers.source import Source


def read(source: Source) -> tuple[Contents, object]:
    """What was understood of the file, with the record of its reading, and its data in the form that is stored."""
    given = source.options = with_options_of_reading(source.options)
    try:
        reader = single_cell.reader_of(source)
        contents, data = single_cell.read(source, reader) if reader else _read_by_type(source)
    finally:
        source.kept.clear()
    source.check_items(contents.n_items)
    contents.warnings = [*source.record.all_notes(), *contents.warnings]
    contents.reading = source.record.reading(given)
    return contents, data


def _read_by_type(source: Source) -> tuple[Contents, object]:
    type = type_of(source)
    if type == "molecules":  # Their header is found by other rules, so the cells that showed the type are dropped.
        source.kept.pop("cells", None)
        source.options = source.options.model_copy(update={"type": type})
    contents, data = import_module(f"{__name__}.{'table' if type == 'distances' else type}").read(source)
    return contents, data
