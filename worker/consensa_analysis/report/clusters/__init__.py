"""What the report of any clustering has: what the clusters are, their members, and their figures, at every k."""
