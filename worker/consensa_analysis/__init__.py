"""The science as a library: readers, job kinds and reports, with no SQL and no server."""
