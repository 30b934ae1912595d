"""The cross-tables of clusters and classes, and the items with their clusters and annotations."""

from functools import partial

from consensa.kinds.characterize import Categorical, Characterize, CharacterizeResult
from consensa_analysis.jobs.context import Context
from consensa_analysis.kinds.characterize.groups import labels_of
from consensa_analysis.kinds.characterize.subject import subject_of
from consensa_analysis.report.sheets import Columns
from consensa_analysis.report.views import Finished, Sheet, View, file_stem

Job = Finished[Characterize, CharacterizeResult]

_MOST_SAVED = 12
"""The cross-tables of further annotations are fetched on request."""


def views(job: Job) -> list[View]:
    listed: list[View] = [Sheet("annotated", "Each item's cluster beside its annotations.", lambda: _annotated(job))]
    clusters, names = [profile.cluster for profile in job.result.clusters], set[str]()
    for place, entry in enumerate(each for each in job.result.associations if isinstance(each, Categorical)):
        name = f"cross_table_{file_stem(entry.annotation)[:15].rstrip('_') or place + 1}"
        name = f"{name}_{place + 1}" if name in names else name
        names.add(name)
        about = f"The items of each cluster in each class of {entry.annotation!r}."
        listed.append(Sheet(name, about, partial(_cross_table, clusters, entry), place >= _MOST_SAVED))
    return listed


def _cross_table(clusters: list[int], entry: Categorical) -> Columns:
    """A cluster that has no item with a class has a row of zeros."""
    rows = [*entry.counts, *[[]] * (len(clusters) - len(entry.counts))]
    counts = {name: [row[at] if at < len(row) else 0 for row in rows] for at, name in enumerate(entry.classes)}
    return _after({"cluster": clusters}, counts)


def _annotated(job: Job) -> Columns:
    subject = subject_of(job.spec, Context(job.storage))
    clusters = labels_of(job.spec, subject.context, subject.model).tolist()
    return _after({"id": subject.ids, "cluster": clusters}, subject.joined.columns)


def _after(fixed: Columns, users: Columns) -> Columns:
    return fixed | {f"{name} (uploaded)" if name in fixed else name: cells for name, cells in users.items()}
