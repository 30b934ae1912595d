"""Noticing, while a JSON body arrives, that it holds an inline dataset which is far too large."""

import re

from consensa import inline

_CONTENT_KEY = re.compile(rb'"(rows|text)"\s?:')
_LONGEST_KEY = 8


class InlineGuard:
    """Measures what has come since a dataset's `rows` or `text` began, up to the next brace.

    That bounds the dataset's size from below: each comma is a byte of its CSV, and an escape writes a byte in six
    characters at most. Whatever passes is measured exactly once it is parsed.
    """

    def __init__(self) -> None:
        self._in_content, self._commas, self._characters, self._tail = False, 0, 0, b""

    def check(self, piece: bytes) -> None:
        if (brace := max(piece.rfind(b"{"), piece.rfind(b"}"))) >= 0:
            piece, self._in_content, self._tail = piece[brace + 1 :], False, b""
        if not self._in_content:
            seen = self._tail + piece  # A key may lie across two pieces.
            self._tail = seen[-_LONGEST_KEY:]
            if not (key := _CONTENT_KEY.search(seen)):
                return
            piece, self._in_content, self._commas, self._characters = seen[key.end() :], True, 0, 0
        self._commas += piece.count(b",")
        self._characters += len(piece) - piece.count(b" ")
        if max(self._commas, self._characters / 6) > 1.1 * inline.MOST_BYTES:  # The tenth is for its options.
            raise inline.too_large()
