"""One runner for each kind: a module or package named after it."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, Protocol, cast

from consensa.datasets import DatasetType
from consensa.schemas.clustering import ItemsSpec
from consensa.schemas.study import StudySpec
from consensa_analysis import compounds
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.report import gct, study
from consensa_analysis.report.page import Page
from consensa_analysis.report.views import Finished, View
from consensa_analysis.subsets import running as subsets


class Runner(Protocol):
    """What each kind's package provides."""

    def run(self, spec: Any, context: Context) -> Outcome[Any]:
        """Load the inputs, call the engine and fill the result."""

    def views(self, job: Finished[Any, Any]) -> list[View]:
        """The job's tables and figures. Listing them reads the spec and result alone; each is made on request."""

    def page(self, job: Finished[Any, Any]) -> Page:
        """What the report says."""


def runner_of(kind: str) -> Runner:
    """The kind's runner, whose package is imported on first use."""
    return _OnSubsets(_Completed(cast(Runner, import_module(f"{__name__}.{kind}"))))


@dataclass(frozen=True)
class _OnSubsets:
    """A runner that sees a job's subset in place of its dataset, if the job takes one."""

    kind: Runner

    def run(self, spec: Any, context: Context) -> Outcome[Any]:
        return subsets.run(self.kind.run, spec, context)

    def views(self, job: Finished[Any, Any]) -> list[View]:
        return [*self.kind.views(job.once(subsets.as_it_ran)), *subsets.views(job)]

    def page(self, job: Finished[Any, Any]) -> Page:
        return subsets.page(job, self.kind.page(job.once(subsets.as_it_ran)))


@dataclass(frozen=True)
class _Completed:
    """A kind's runner, plus what follows from the type of its dataset whatever the kind."""

    kind: Runner

    def run(self, spec: Any, context: Context) -> Outcome[Any]:
        if _dataset_type(spec, context) == "molecules":
            return compounds.run(self.kind.run, spec, context)
        return self.kind.run(spec, context)

    def views(self, job: Finished[Any, Any]) -> list[View]:
        added: list[View] = []
        match _dataset_type(job.spec, job.storage):
            case "molecules":
                added += compounds.views(job)
            case "table":
                added += gct.views(job)
        return [*self.kind.views(job), *study.views(job), *added]

    def page(self, job: Finished[Any, Any]) -> Page:
        page = study.page(job, self.kind.page(job))
        return compounds.page(job, page) if _dataset_type(job.spec, job.storage) == "molecules" else page


def _dataset_type(spec: object, storage: Storage) -> DatasetType | None:
    if isinstance(spec, StudySpec) and (spec.views or spec.metric == "gower"):
        return "table"
    return storage.dataset(spec.dataset).type if isinstance(spec, ItemsSpec) and spec.dataset else None
