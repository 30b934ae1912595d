"""The figures that several kinds have, and their parts: on a `Drawing`, or on a given matplotlib figure.

They import matplotlib for types alone, or inside a function: a job lists its figures without loading it.
"""
