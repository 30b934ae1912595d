"""Consensa without a server: `consensa.run`, `consensa.read` and `consensa.ConsensusClustering`."""
