"""Running a job of any kind against any storage, and making its files."""
