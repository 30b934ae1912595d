"""Where a dataset can be had again."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from consensa.datasets import Dataset
from consensa_analysis.data import samples


@dataclass(frozen=True)
class Source:
    """A file with the options that it was read with, or a built-in sample."""

    name: str
    options: dict[str, Any]
    is_sample: bool = False


def sources_of(datasets: Iterable[Dataset]) -> dict[str, Source]:
    """By the dataset's id. One that a job made has none, and neither has a sample that was read in another way."""
    sources = {}
    for dataset in datasets:
        if dataset.reading is None:
            continue
        if dataset.filename not in samples.names():
            sources[dataset.id] = Source(dataset.filename, dataset.reading.options)
        elif dataset.reading.options == _options_of_sample(dataset.filename):
            sources[dataset.id] = Source(dataset.filename, {}, is_sample=True)
    return sources


def _options_of_sample(name: str) -> dict[str, Any]:
    with samples.as_file(name) as (_, options):
        return options.model_dump(exclude_none=True, exclude={"filename"})
