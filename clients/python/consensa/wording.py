"""Counts and lists, as messages put them."""

from collections.abc import Sequence


def counted(count: int, one: str, several: str | None = None) -> str:
    """`1 item` and `1,200 items`. Give `several` unless it is `one` with an s."""
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def listing(names: Sequence[str], most: int = 5) -> str:
    """The first few names, quoted, for a message: `'a', 'b' and 3 more`."""
    shown = ", ".join(repr(name[:60]) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def shape_phrase(n_items: int, orientation: str | None, n_features: int) -> str:
    """Such as `178 items (rows) × 13 features`."""
    return f"{counted(n_items, 'item')} ({orientation or 'rows'}) × {counted(n_features, 'feature')}"
