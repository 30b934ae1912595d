"""Running a kind on a subset, and making its files from the same subset."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, cast

from consensa.checking import Lookup, accept
from consensa.errors import InvalidInput
from consensa.schemas.subsets import DEPEND_ON_SIZE, ItemSubset, Subset
from consensa.spec import Spec
from consensa.wording import counted, listing
from consensa_analysis.jobs.context import Context, Outcome
from consensa_analysis.jobs.limits import Limits
from consensa_analysis.jobs.storage import Storage
from consensa_analysis.report.page import Page
from consensa_analysis.report.views import Finished, Sheet, View
from consensa_analysis.subsets.features import absent_names, listed_names
from consensa_analysis.subsets.items import choose_items, subset_phrase
from consensa_analysis.subsets.narrowed import all_ids, narrow
from consensa_analysis.subsets.set_aside import set_aside

SpecT = TypeVar("SpecT", bound=Spec[Any])
Job = Finished[Any, Any]

_ALL_ITEMS: dict[str, Any] = {"within": None, "within_clusters": [], "where": []}
_FEWEST_ITEMS = 2


def run(run_kind: Callable[[Any, Context], Outcome[Any]], spec: Any, context: Context) -> Outcome[Any]:
    """Run any spec: on its subset, if it takes one."""
    if (storage := set_aside(context.storage, dict(spec))) is not context.storage:
        context = replace(context, storage=storage)
    if not isinstance(spec, ItemSubset):
        return run_kind(spec, context)
    if isinstance(spec, Subset) and spec.takes_some_features and (absent := absent_names(context, spec)):
        listed = counted(len(listed_names(context, spec)), "listed feature")
        context.warn(f"The table lacks {len(absent):,} of the {listed}: {listing(absent)}.")
    return _on_some_items(run_kind, spec, context) if spec.takes_some_items else run_kind(spec, context)


def _on_some_items(run_kind: Callable[[Any, Context], Outcome[Any]], spec: Any, context: Context) -> Outcome[Any]:
    with context.stage("Choosing the items", 0.02):
        ids = choose_items(spec, context)
        storage = narrow(context.storage, dict(spec), ids)
        settled = spec if spec.kind == "assign" else _settled_for_subset(spec, storage, len(ids))
    outcome = run_kind(settled, replace(context, storage=storage))
    outcome.result.summary.insert(1, _sentence(spec, context, len(ids)))
    outcome.result.provenance.parameters = settled.model_dump(mode="json", include=set(DEPEND_ON_SIZE))
    return outcome


def _settled_for_subset(spec: Any, storage: Storage, n_items: int) -> Any:
    try:
        if n_items < _FEWEST_ITEMS:
            raise InvalidInput("too_few_items", f"Clustering needs at least {_FEWEST_ITEMS}.")
        return settled_in(storage, spec)
    except InvalidInput as error:
        detail = f"The subset has {counted(n_items, 'item')}. {error.detail}"
        raise InvalidInput(error.code, detail) from error


def settled_in(storage: Storage, spec: SpecT) -> SpecT:
    """The spec as it would be accepted for all the items in this storage. Raises `InvalidInput` as that would."""
    limits = Limits()
    lookup = Lookup(storage.dataset, storage.job, limits.memory_limit, limits.threads, storage.model)
    return cast(SpecT, accept(spec.model_copy(update=_ALL_ITEMS), lookup).spec)


def as_it_ran(job: Job) -> Job:
    """A finished job, with its subset in place of its dataset, and the parameters that it settled for the subset."""
    if (storage := set_aside(job.storage, dict(job.spec))) is not job.storage:
        job = Finished(job.id, job.spec, job.result, storage)
    if not (isinstance(job.spec, ItemSubset) and job.spec.takes_some_items):
        return job
    settled = {name: value for name, value in job.result.provenance.parameters.items() if name in DEPEND_ON_SIZE}
    storage = narrow(job.storage, dict(job.spec), job.result.ids)
    return Finished(job.id, job.spec.model_copy(update=settled), job.result, storage)


def views(job: Job) -> list[View]:
    """What a list of features adds to a job's tables."""
    if not (isinstance(job.spec, Subset) and job.spec.takes_some_features):
        return []
    about = "The listed features that the table lacks."
    return [Sheet("absent_features", about, lambda: {"feature": absent_names(job.storage, job.spec)})]


def page(job: Job, page: Page) -> Page:
    """The methods paragraph starts with how the items were chosen."""
    if not (isinstance(job.spec, ItemSubset) and job.spec.takes_some_items):
        return page
    return replace(page, methods=f"{_sentence(job.spec, job.storage, len(job.result.ids))} {page.methods}")


def _sentence(spec: ItemSubset, storage: Storage, n_items: int) -> str:
    return f"Took the {n_items:,} of {counted(len(all_ids(storage, dict(spec))), 'item')} {subset_phrase(spec)}."
