"""The cross-tables of clusters and classes, and the items with their clusters and annotations."""

from functools import partial

from consensa.kinds.characterize import Categorical, Characterize, CharacterizeResult
from consensa_analysis.jobs.context import Context
from consensa_analysis.kinds.characterize.groups import labels_of
from consensa_analysis.kinds.characterize.subject import subject_of
from consensa_analysis.report.sheets import Columns, columns_from_rows
from consensa_analysis.report.users_columns import with_users_columns
from consensa_analysis.report.views import Finished, Sheet, View, distinct_stems

Job = Finished[Characterize, CharacterizeResult]

_MOST_SAVED = 12
"""The cross-tables of further annotations are fetched on request."""
_LONGEST_STEM = 15
"""So that a cross-table's name fits the title of a workbook's sheet."""


def views(job: Job) -> list[View]:
    listed: list[View] = [Sheet("annotated", "Each item's cluster beside its annotations.", lambda: _annotated(job))]
    clusters = [profile.cluster for profile in job.result.clusters]
    entries = [entry for entry in job.result.associations if isinstance(entry, Categorical)]
    stems = distinct_stems([entry.annotation for entry in entries], _LONGEST_STEM)
    for place, (entry, stem) in enumerate(zip(entries, stems, strict=True)):
        about = f"The items of each cluster in each class of {entry.annotation!r}."
        listed.append(Sheet(f"cross_table_{stem}", about, partial(_cross_table, clusters, entry), place >= _MOST_SAVED))
    return listed


def _cross_table(clusters: list[int], entry: Categorical) -> Columns:
    return with_users_columns({"cluster": clusters}, columns_from_rows(entry.counts, *entry.classes))


def _annotated(job: Job) -> Columns:
    subject = subject_of(job.spec, Context(job.storage))
    clusters = labels_of(job.spec, subject.context, subject.model).tolist()
    return with_users_columns({"id": subject.ids, "cluster": clusters}, subject.joined.columns)
