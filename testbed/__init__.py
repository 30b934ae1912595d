"""What the tests and the benchmarks share: real servers on loopback, and simulated data. It is not installed."""
