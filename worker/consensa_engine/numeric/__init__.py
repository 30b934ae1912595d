"""Small numerical tools that several methods share."""
