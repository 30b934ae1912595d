"""What a characterize job is about: a clustering job's items, or the cohort of an assign job."""

from dataclasses import dataclass, replace
from typing import cast

from consensa.kinds.characterize import Characterize
from consensa.schemas.clustering import ItemsResult
from consensa_analysis.annotations.join import Cells, Joined, join
from consensa_analysis.data.model import MODEL, Model
from consensa_analysis.jobs.context import Context
from consensa_analysis.kinds.characterize.validation import Cohort
from consensa_analysis.preparation.clustered import clustered_items
from consensa_analysis.subsets.narrowed import as_seen_by


@dataclass(frozen=True)
class Subject:
    context: Context
    """If the job took a subset, its datasets hold that alone."""
    model: Model
    cohort: Cohort | None
    ids: list[str]
    joined: Joined


def subject_of(spec: Characterize, context: Context) -> Subject:
    """Uploaded partitions made the clusters, so their columns are not among the annotations."""
    job = context.job(spec.job)
    context = replace(context, storage=as_seen_by(context, job, spec.annotations))
    cohort = Cohort(context, job.id) if job.kind == "assign" else None
    model = cohort.as_model() if cohort else context.artifact(job.id, MODEL, Model)
    if context.dataset(model.dataset).type == "partitions":
        ids, columns = cast(ItemsResult, context.result(job.id)).ids, dict[str, Cells]()
    else:
        ids, columns = clustered_items(context, model)
    return Subject(context, model, cohort, ids, join(context, ids, columns, spec.annotations))
