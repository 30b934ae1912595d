"""The kinds of data that jobs read and keep, their stored form, and the built-in samples."""
