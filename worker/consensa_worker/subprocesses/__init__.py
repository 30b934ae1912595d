"""The warm subprocesses in which all numerical work happens, and the calls that they answer."""
