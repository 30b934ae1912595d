"""What every kernel stands on: compilation, threads and random streams."""
