"""Counts and lists, as messages put them."""


def counted(count: int, one: str, several: str | None = None) -> str:
    """`1 item` and `1,200 items`. Give `several` unless it is `one` with an s."""
    return f"{count:,} {one if count == 1 else several or one + 's'}"
