"""The verdict on a consensus: whether there are clusters, how many, and whether gaps part them.

`judge.Judge` is the entry point, and docs/methods/verdict.md has the method on one page.
"""
