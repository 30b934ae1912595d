"""Finding things in a list by words: parts of their ids, names and labels."""

from sqlalchemy import ColumnElement, Table, or_, select

from consensa_store.tables import datasets, job_inputs, jobs, tags

_SEARCHED = ("external_id", "filename", "kind", "name", "description")
"""The columns to look in, where a table has them."""


def matching(table: Table, project: str, word: str) -> ColumnElement[bool]:
    """Whether a row holds the word, or its id begins with it. A job also holds the names of the files that it read."""
    places = [_holds(table.c[name], word) for name in _SEARCHED if name in table.c]
    places.append(table.c.id.in_(select(tags.c.owner).where(_holds(tags.c.tag, word))))
    if "_" in word:  # Without this, a word such as `b` would find every `batch_…`.
        places.append(table.c.id.startswith(word, autoescape=True))
    if table is jobs:
        named = select(datasets.c.id).where(datasets.c.project == project, _holds(datasets.c.filename, word))
        places.append(jobs.c.id.in_(select(job_inputs.c.job_id).where(job_inputs.c.input_id.in_(named))))
    return or_(*places)


def _holds(column: ColumnElement[str], word: str) -> ColumnElement[bool]:
    return column.icontains(word, autoescape=True)
