"""Counts and lists, as messages put them."""

from collections.abc import Sequence
from os.path import commonprefix


def counted(count: int, one: str, several: str | None = None) -> str:
    """`1 item` and `1,200 items`. Give `several` unless it is `one` with an s."""
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def shortened(name: str) -> str:
    """A long name without its middle, since paths differ at their ends."""
    return name if len(name) <= 64 else f"{name[:20]}…{name[-43:]}"


def listing(names: Sequence[str], most: int = 5) -> str:
    """The first few names, quoted, for a message: `'a', 'b' and 3 more`."""
    first = list(names[:most])
    short = [shortened(name) for name in first]
    if len(set(short)) < len(set(first)):  # They differ only in their middles, so show them from where they do.
        start = max(len(commonprefix([name for name in first if len(name) > 64])) - 15, 0)  # noqa: RUF071
        short = [name if len(name) <= 64 else f"…{name[start : start + 200]}" for name in first]
    shown = ", ".join(map(repr, short))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def shape_phrase(n_items: int, orientation: str | None, n_features: int) -> str:
    """Such as `178 items (rows) × 13 features`."""
    return f"{counted(n_items, 'item')} ({orientation or 'rows'}) × {counted(n_features, 'feature')}"
