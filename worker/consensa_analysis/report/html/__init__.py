"""A `Page` as one file of HTML, with its style and its script."""
