"""Columns that describe the items: joining them by id, and telling what each holds."""
