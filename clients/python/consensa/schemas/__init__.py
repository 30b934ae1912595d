"""Parameters, checks and result fields that several kinds share."""
