"""Confining a job to some of a dataset's items or features. No copy of the dataset is stored."""
