"""What the storages that show some datasets changed have in common."""

from dataclasses import dataclass
from typing import TypeVar

from consensa.datasets import Dataset
from consensa.jobs import Job
from consensa.models import ModelVersion
from consensa.spec import Result
from consensa.value_warnings import is_about_values
from consensa_analysis.data.molecules import Molecules
from consensa_analysis.data.sparse_table import SparseTable
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.preparation.stored_items import ItemData
from consensa_analysis.readers.facts import describe
from consensa_analysis.readers.single_cell.facts import describe_sparse

T = TypeVar("T")


@dataclass
class Overlay:
    """Jobs and models are as in `storage`. A subclass adds `dataset` and `data`."""

    storage: Storage

    def job(self, id: str) -> Job:
        return self.storage.job(id)

    def model(self, reference: str) -> ModelVersion:
        return self.storage.model(reference)

    def artifact(self, job: str, name: str, cls: type[T]) -> T:
        return self.storage.artifact(job, name, cls)

    def result(self, id: str) -> Result:
        return self.storage.result(id)


def redescribed(whole: Dataset, part: ItemData) -> Dataset:
    """The facts are those of the part. The notes on how the file was read stay."""
    if isinstance(part, Molecules):
        facts = whole.facts.model_copy(update={"n_distinct": int((part.duplicate_of < 0).sum())})
        return whole.model_copy(update={"n_items": len(part.ids), "first_ids": part.ids[:10], "facts": facts})
    if isinstance(part, SparseTable):
        contents = describe_sparse(part, whole.items or "rows", whole.id_column)
    elif part.values.size:
        contents = describe(part, whole.type, whole.items, whole.facts.counts, whole.id_column)
    else:
        return whole.model_copy(update={"n_items": len(part.ids), "first_ids": part.ids[:10]})
    warnings = [*(text for text in whole.warnings if not is_about_values(text)), *contents.warnings]
    changes = {name: getattr(contents, name) for name in ("n_items", "n_features", "first_ids", "facts")}
    return whole.model_copy(update=changes | {"warnings": warnings})
