"""Ready fingerprints, as text of bits or of hex."""

import re
from collections import Counter

from consensa_analysis.readers.molecules.records import Records
from consensa_analysis.readers.source import unreadable
from consensa_engine.chem.fingerprints import row_bytes

MOST_BITS = 65_536
_DIGITS = {"bits": re.compile(r"[01]+"), "hex": re.compile(r"(?:[0-9a-fA-F]{2})+")}


def decode(records: Records) -> tuple[list[bytes | str], int]:
    """Each row in whole 64-bit words, or why it cannot be read; and the length in bits.

    Bits run from left to right. Hex is in the order of FPS: byte by byte, the lowest bit of each first. The
    length is the one declared, or else the commonest.
    """
    hexadecimal, digits = records.form == "hex", _DIGITS[records.form]
    texts = [text.removeprefix("0x") for text in records.texts]
    lengths = Counter(len(text) for text in texts if digits.fullmatch(text))
    usual = lengths.most_common(1)[0][0] if lengths else 0
    length = records.length or (4 * usual if hexadecimal else usual)
    if length > MOST_BITS:
        raise unreadable(f"The fingerprints have {length:,} bits, and the limit is {MOST_BITS:,}.")
    expected = 2 * -(-length // 8) if hexadecimal else length

    def row(text: str) -> bytes | str:
        if not digits.fullmatch(text):
            return f"not a fingerprint in {records.form}" if text else "no fingerprint"
        if len(text) != expected:
            return f"{len(text):,} digits, where {expected:,} are expected"
        value = int.from_bytes(bytes.fromhex(text), "little") if hexadecimal else int(text[::-1], 2)
        if value >> length:
            return f"a bit is set beyond the {length:,} declared"
        return value.to_bytes(row_bytes(length), "little")

    return [row(text) for text in texts], length
