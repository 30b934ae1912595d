"""From a stored dataset and a spec to the numbers that the engine works on."""
