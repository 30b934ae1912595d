"""Sizes that the engine works by, and that the specs' estimates of cost count on. This module imports no library."""

STRIP_CELLS = 2**22
"""The distances held at a time by a method that never holds the whole matrix."""

TREES_AT_ONCE = 4
"""The most trees of a grid that are in the making at once, since each has its own scratch rows."""

CSPA_MEMBERS = 16
"""The members of a large ensemble whose clusters give the links of CSPA's thinned graph."""
