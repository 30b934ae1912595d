"""From the engine's output to the fields and sentences that several kinds' results share."""
