"""Finding things in a list by words: parts of their ids, names and labels."""

from sqlalchemy import ColumnElement, Table, exists, or_, select

from consensa.errors import InvalidInput
from consensa_store.tables import datasets, job_inputs, jobs, tags

_MOST_WORDS = 12
_SEARCHED = ("external_id", "filename", "kind", "name", "description")
"""The columns to look in, where a table has them."""


def words_of(text: str) -> list[str]:
    words = text.split()
    if len(words) > _MOST_WORDS:
        raise InvalidInput("invalid_parameter", f"A search takes {_MOST_WORDS} words at most.")
    return words


def matching(table: Table, project: str, word: str) -> ColumnElement[bool]:
    """Whether a row holds the word, or its id begins with it. A job also holds the names of the files that it read.

    The subqueries are correlated. Postgres would scan an `IN` list anew for each row, once it outgrew `work_mem`.
    """
    places = [_holds(table.c[name], word) for name in _SEARCHED if name in table.c]
    places.append(exists().where(tags.c.owner == table.c.id, _holds(tags.c.tag, word)))
    if "_" in word:  # Without this, a word such as `b` would find every `batch_…`.
        places.append(table.c.id.startswith(word, autoescape=True))
    if table is jobs:
        named = select(datasets.c.id).where(datasets.c.project == project, _holds(datasets.c.filename, word))
        places.append(exists().where(job_inputs.c.job_id == jobs.c.id, job_inputs.c.input_id.in_(named)))
    return or_(*places)


def _holds(column: ColumnElement[str], word: str) -> ColumnElement[bool]:
    return column.icontains(word, autoescape=True)
