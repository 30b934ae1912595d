"""The ids of datasets, jobs and other resources."""

import secrets


def new_id(prefix: str) -> str:
    """An id that cannot be guessed, such as `job_` and 24 hexadecimal digits."""
    return f"{prefix}_{secrets.token_hex(12)}"
