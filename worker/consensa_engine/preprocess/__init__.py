"""Preparing a table for clustering, in steps that can be repeated on new items.

`automatic.complete` chooses the steps that the user left unset, and `fitting.fit_transform` fits them.
"""
