"""Preparing a table for clustering, in steps that can be repeated on new items."""
