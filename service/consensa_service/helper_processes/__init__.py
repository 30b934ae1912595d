"""The API's own subprocesses, which read uploads and make files, and its way to leave that to the workers."""
