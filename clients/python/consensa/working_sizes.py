"""Sizes that the engine works by, and that the specs' estimates of cost count on. This module imports no library."""

STRIP_CELLS = 2**22
"""The distances held at a time by a method that never holds the whole matrix."""

TREES_AT_ONCE = 4
"""The most trees of a grid that are in the making at once, since each has its own scratch rows."""

CSPA_MEMBERS = 16
"""The members of a large ensemble whose clusters give the links of CSPA's thinned graph."""

WIDE = 100
"""From this many features, a table is taken to come from one instrument, and is reduced."""
TOP_FEATURES = 1000
"""The most variable features that are kept of a wide table."""
COMPONENTS = 20
"""The principal components that are kept of those."""

JUDGING_CELLS = 5000
"""Of a sparse training table with more items, a sample of this size is made dense for `assign` to find outliers by."""
SAMPLED_NEIGHBOURS = 20_000
"""Of a job on landmarks with more items, `assign` seeks the nearest in a sample of this size."""
