"""The warnings that an upload gives about a table's values, as opposed to its notes on how the file was read.

A stored dataset keeps its warnings as text, so they are known by their opening words. Those must not change.
"""

import re

CONSTANT_FEATURES = "Constant features"
DUPLICATE_ITEMS = "Duplicate items"
OUTLYING_ITEMS = "Outlying items"
RAW_COUNTS = "The values look like raw counts"
"""Only in datasets that an earlier release stored. Its advice is outdated, since jobs now normalise counts."""

_OTHERS = re.compile(
    r"[\d,]+ values? \(.*%\) (is|are) missing|The items .* have no values|[\d,]+ of the items are 0 throughout"
)


def is_about_values(warning: str) -> bool:
    """Whether a dataset's warning describes its values, and is no note on how its file was read."""
    openings = CONSTANT_FEATURES, DUPLICATE_ITEMS, OUTLYING_ITEMS, RAW_COUNTS
    return warning.startswith(openings) or bool(_OTHERS.match(warning))
