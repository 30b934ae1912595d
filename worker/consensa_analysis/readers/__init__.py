"""The one path by which a file becomes a dataset.

Each dataset type has a module or package of its name here, with `read(source) -> (Contents, dataclass)`.
"""

from importlib import import_module

from consensa.datasets import Contents, Reading
from consensa_analysis.readers.routing import type_of
from consensa_analysis.readers.source import Source


def read(source: Source) -> tuple[Contents, object]:
    given = source.options.model_dump(exclude_none=True, exclude={"filename"})
    try:
        type = type_of(source)
        if type == "molecules":  # Their header is found by other rules, so the cells that showed the type are dropped.
            source.kept.pop("cells", None)
            source.options = source.options.model_copy(update={"type": type})
        found: tuple[Contents, object] = import_module(f"{__name__}.{type}").read(source)
    finally:
        source.kept.clear()
    source.check_items(found[0].n_items)
    found[0].reading = Reading(options=given)
    return found
