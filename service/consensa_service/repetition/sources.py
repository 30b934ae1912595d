"""Where a dataset can be had again."""

from dataclasses import dataclass
from typing import Any

from consensa import inline
from consensa.datasets import Dataset
from consensa_analysis.data import samples


@dataclass(frozen=True)
class Source:
    """A file with the options that it was read with, or a built-in sample."""

    name: str
    options: dict[str, Any]
    is_sample: bool = False


def sources_of(datasets: list[Dataset]) -> dict[str, Source]:
    """By the dataset's id.

    One that a job made has none. Nor has one that was sent inline, a sample that was read in another way, or a file
    whose name would not tell it from another.
    """
    sources = {}
    for dataset in datasets:
        has_namesake = any(other.filename == dataset.filename and other.sha256 != dataset.sha256 for other in datasets)
        if dataset.reading is None or dataset.filename == inline.FILENAME or has_namesake:
            continue
        if dataset.filename not in samples.names():
            sources[dataset.id] = Source(dataset.filename, dataset.reading.options)
        elif dataset.reading.options == _options_of_sample(dataset.filename):
            sources[dataset.id] = Source(dataset.filename, {}, is_sample=True)
    return sources


def _options_of_sample(name: str) -> dict[str, Any]:
    with samples.as_file(name) as (_, options):
        return options.model_dump(exclude_none=True, exclude={"filename"})
