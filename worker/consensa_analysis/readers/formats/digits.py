"""Cells of bytes as floats, rounded exactly as `float` rounds them.

Digits are read eight at a time and without branches, so that the compiler can work on several cells at once.
"""

from typing import Any

import numpy as np
from numpy import uint64

from consensa_analysis.readers.formats.vectors import word
from consensa_engine.arrays import Array, Floats
from consensa_engine.runtime.intrinsics import popcount
from consensa_engine.runtime.jit import inlined, kernel

_PLUS, _MINUS, _ZERO, _E = b"+-0e"
_POWERS = np.array([float(10**power) for power in range(23)])
"""Those that a float holds exactly."""
_EACH_BYTE = 0x0101010101010101
_STRIP = 256
_SPOILT = 2
"""As a count of decimal marks, this stands for any reason that a cell cannot be read."""


def read_numbers(data: Array, firsts: Array, lasts: Array, mark: int) -> Floats:
    """The cells `data[first:last]`; `data` goes on for eight bytes past the last of them.

    NaN for a cell that is no number, has over 19 digits or a power of ten beyond ±22, or cannot be rounded for certain.
    """
    values = np.empty(len(firsts))
    _read_decimals(data, firsts, lasts, np.zeros(len(firsts), np.int16), mark, values)
    failed = np.flatnonzero(np.isnan(values))
    firsts, lasts, exponents = firsts[failed], lasts[failed], np.zeros(len(failed), np.int16)
    if _cut_exponents(data, firsts, lasts, exponents):
        again = np.empty(len(failed))
        _read_decimals(data, firsts, lasts, exponents, mark, again)
        values[failed] = again
    return values


@kernel
def _read_decimals(data: Array, firsts: Array, lasts: Array, exponents: Array, mark: int, values: Floats) -> None:
    """Fill `values` with each cell's sign, digits and mark, times its power of ten."""
    words, wholes = np.empty(_STRIP, uint64), np.empty(_STRIP, uint64)
    powers, marks = np.empty(_STRIP, np.int64), np.empty(_STRIP, np.int64)
    for top in range(0, len(values), _STRIP):
        out, exponent = values[top : top + _STRIP], exponents[top : top + _STRIP]
        first, last = firsts[top : top + _STRIP], lasts[top : top + _STRIP]
        for cell in range(len(out)):
            words[cell] = word(data, first[cell])
        for cell in range(len(out)):
            negative = np.uint8(words[cell]) == _MINUS
            out[cell] = -1.0 if negative else 1.0
            words[cell] += uint64(negative * (_ZERO - _MINUS))
            wholes[cell], powers[cell], marks[cell] = 0, exponent[cell], 0
        done, unread = 0, True
        while unread:
            for cell in range(len(out) if done else 0):
                words[cell] = word(data, min(first[cell] + done, last[cell]))
            unread = False
            for cell in range(len(out)):
                left = max(last[cell] - first[cell] - done, 0)
                wholes[cell], powers[cell], marks[cell] = _appended(
                    wholes[cell], powers[cell], marks[cell], words[cell], min(left, 8), mark
                )
                unread |= (left > 8) & (marks[cell] < _SPOILT)
            done += 8
        for cell in range(len(out)):
            has_digits = last[cell] - first[cell] > marks[cell] + (out[cell] < 0)
            out[cell] *= _scaled(wholes[cell], powers[cell]) if has_digits & (marks[cell] < _SPOILT) else np.nan


@kernel
def _cut_exponents(data: Array, firsts: Array, lasts: Array, exponents: Array) -> bool:
    """Move endings such as `e-05` out of the cells and into `exponents`. Returns whether any had one."""
    found = False
    for cell in range(len(firsts)):
        at, place, exponent = lasts[cell] - 1, 1, 0
        while at > firsts[cell] and place < 1000 and _ZERO <= data[uint64(at)] < _ZERO + 10:
            at, place, exponent = at - 1, 10 * place, exponent + place * (data[uint64(at)] - _ZERO)
        sign = data[at]
        at -= (sign == _MINUS) | (sign == _PLUS)
        if at > firsts[cell] and place > 1 and data[uint64(at)] | 32 == _E:
            lasts[cell], exponents[cell], found = at, -exponent if sign == _MINUS else exponent, True
    return found


@inlined
def _appended(whole: Any, power: int, marks: int, text: Any, size: int, mark: int) -> tuple[Any, int, int]:
    """The number whole × 10^power and its count of marks, after the first `size` bytes of `text`."""
    text = (text ^ uint64(_ZERO * _EACH_BYTE)) << uint64(32 - 4 * size) << uint64(32 - 4 * size)
    # 1 in each byte that is no digit, which must be the mark. The digits before it move up to close the gap.
    others = (((text + uint64(118 * _EACH_BYTE)) | text) >> uint64(7)) & uint64(_EACH_BYTE)
    before, count = others - uint64(others != 0), popcount(others)
    after = ~(before | others * uint64(255))
    digits = (text & after) | (text & before) << uint64(8)
    shift = _POWERS[uint64(size - count)]
    spoilt = (text & others * uint64(255) != others * uint64(mark ^ _ZERO)) | (whole * shift >= 1e19)
    decimals = size if marks else count * (popcount(after) >> 3)
    return whole * uint64(shift) + _combined(digits), power - decimals, marks + count + _SPOILT * spoilt


@inlined
def _combined(digits: Any) -> Any:
    """A digit in each byte as one integer: neighbours join into twos, those into fours, and those into one."""
    twos = (digits * uint64(1 + (10 << 8)) >> uint64(8)) & uint64(0x00FF00FF00FF00FF)
    fours = (twos * uint64(1 + (100 << 16)) >> uint64(16)) & uint64(0x0000FFFF0000FFFF)
    return fours * uint64(1 + (10_000 << 32)) >> uint64(32)


@inlined
def _scaled(whole: Any, power: int) -> float:
    """whole × 10^power, or NaN. An integer too long for a float has its quotient corrected by the exact remainder
    (Dekker 1971), unless the result is too near halfway between two floats to be sure of.
    """
    high, scale = float(whole), _POWERS[uint64(min(abs(power), 22))]
    quotient = high / scale
    product, split_q, split_s = quotient * scale, quotient * (2.0**27 + 1), scale * (2.0**27 + 1)
    q1, s1 = split_q - (split_q - quotient), split_s - (split_s - scale)
    q2, s2 = quotient - q1, scale - s1
    error = ((q1 * s1 - product) + q1 * s2 + q2 * s1) + q2 * s2
    correction, slack = ((high - product) + np.int64(whole - uint64(high)) - error) / scale, quotient * 2.0**-90
    value = quotient + (correction + slack)
    sure = (value == quotient + (correction - slack)) if power <= 0 else high < 2.0**53
    return float((value if power <= 0 else high * scale) if sure & (abs(power) <= 22) else np.nan)
