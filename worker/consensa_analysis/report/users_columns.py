"""Columns that the user named, beside a table's own."""

from collections.abc import Container

from consensa_analysis.report.nouns import Verbatim
from consensa_analysis.report.sheets import Columns


def with_users_columns(fixed: Columns, users: Columns, renaming: str = "{} (uploaded)") -> Columns:
    """The fixed columns, then the user's. One whose name a fixed column has is renamed, so none is lost.

    Examples
    --------
    >>> list(with_users_columns({"cluster": [1]}, {"cluster": [2], "cluster (uploaded)": [3]}))
    ['cluster', 'cluster (uploaded) (uploaded)', 'cluster (uploaded)']
    """
    joined = dict(fixed)
    for name, cells in users.items():
        taken = joined.keys() | users.keys() if name in fixed else ()
        joined[free_name(name, taken, renaming)] = cells
    return joined


def free_name(name: str, taken: Container[str], renaming: str) -> Verbatim:
    """The name, put into the format `renaming` for as long as it is taken."""
    while name in taken:
        name = renaming.format(name)
    return Verbatim(name)
