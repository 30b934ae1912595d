"""Tables that are mostly zeros, such as counts of single cells, worked on without being made dense.

`rows.SparseRows` holds one. `preparation` and `markers` give the answers that their dense counterparts do.
"""
