"""JSON: a list of records or of rows, JSON lines, columns by name, and the forms that pandas writes."""

import json
from itertools import chain
from types import NoneType
from typing import Any

from consensa.wording import listing
from consensa_analysis.readers.blocks import Block
from consensa_analysis.readers.cells import MISSING, Cells, unnamed_columns
from consensa_analysis.readers.decimals import NUMBER
from consensa_analysis.readers.repeats import repeated
from consensa_analysis.readers.source import Source, ambiguous, unreadable


def read_records(source: Source) -> Cells:
    header, rows = _table(_parse(source.text), source)
    if not header or not rows:
        raise unreadable("The JSON holds no data rows.")
    # Records need not share their keys, so the table can be far larger than the file.
    source.check_size(8 * len(header) * len(rows))
    cells = [_cells(row, header, number) for number, row in enumerate(rows, 1)]
    try:
        block = Block.of(range(1, len(rows) + 1), len(header), cells)
        "".join(header).encode()
    except (UnicodeError, TypeError) as error:
        raise unreadable("The JSON holds half of a Unicode surrogate pair.") from error
    return Cells([name.strip() for name in header], lambda: [block], source.record, unit="Record")


def _parse(text: str) -> Any:
    """Numbers stay as they were written, so that an id keeps its digits."""
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_object)
    lines = [line for line in text.split("\n") if line.strip()]
    by_line = len(lines) > 1 and all(line.strip().startswith("{") and line.strip().endswith("}") for line in lines[:2])
    try:
        return decoder.decode("[" + ",\n".join(lines) + "]" if by_line else text)
    except json.JSONDecodeError as error:
        raise unreadable(
            f"Line {error.lineno}, column {error.colno} is not valid JSON: {error.msg}.", [error.lineno]
        ) from error
    except RecursionError as error:
        raise unreadable("The JSON is nested too deeply to be a table.") from error


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        raise ambiguous(f"A JSON object has the key {repeated([key for key, _ in pairs])[0]!r} twice.")
    return entries


def _table(data: Any, source: Source) -> tuple[list[str], list[Any]]:
    if not isinstance(data, list | dict):
        raise unreadable("The JSON holds one value, not a table.")
    if isinstance(data, list):
        if all(isinstance(row, dict) for row in data):
            return list(dict.fromkeys(chain.from_iterable(data))), data
        if isinstance(data[0], list):
            if source.options.header_line != 0 and not any(NUMBER.fullmatch(str(cell)) for cell in data[0]):
                return list(map(str, data[0])), data[1:]
            return unnamed_columns(len(data[0])), data
        raise unreadable("The JSON list must hold records alone, or rows alone.")
    if data and all(isinstance(inner, dict) for inner in data.values()):
        return _nested(data, source)
    lists = {key: value for key, value in data.items() if isinstance(value, list)}
    if {"columns", "data"} <= lists.keys() and all(isinstance(row, list) for row in data["data"]):
        header = list(map(str, data["columns"]))
        if len(lists.get("index", [])) != len(data["data"]):
            return header, data["data"]
        return ["", *header], [[id, *row] for id, row in zip(data["index"], data["data"], strict=True)]
    tables = [value for value in lists.values() if value and isinstance(value[0], dict)]
    if len(tables) == 1:
        return _table(tables[0], source)
    if len(lists) == len(data) and len({len(column) for column in lists.values()}) == 1:
        return list(data), [list(row) for row in zip(*lists.values(), strict=True)]
    raise unreadable('The JSON is not a table. Send a list of records, such as [{"id": "a", "x": 1.5}, …].')


def _nested(data: dict[str, dict[str, Any]], source: Source) -> tuple[list[str], list[Any]]:
    """{column: {row: value}}, as pandas writes by default, or {row: {column: value}}.

    Keys that count from 0 are rows, and a key that has only words is a column. With neither, `items` must be given.
    """
    outer, inner = list(data), list(dict.fromkeys(chain.from_iterable(data.values())))
    source.check_size(8 * len(outer) * len(inner))
    by_outer = [[entry.get(key) for key in inner] for entry in data.values()]
    by_inner = [list(cells) for cells in zip(*by_outer, strict=True)]
    # 1 if the outer keys are the columns, -1 if the inner ones are, and 0 if nothing tells.
    lean = (_has_text(by_outer) - _has_text(by_inner)) or (_counts(inner) - _counts(outer))
    if not lean and inner and not source.options.items:
        raise ambiguous(
            f"Which keys of this nested JSON name the items? For the inner ones ({listing(inner, 3)}), as pandas "
            f"writes by default, give `items=rows`; for the outer ones ({listing(outer, 3)}), `items=columns`."
        )
    header, names, rows = (inner, outer, by_outer) if lean < 0 else (outer, inner, by_inner)
    source.record.notes.append(
        f"Read the {'inner' if lean < 0 else 'outer'} keys of the JSON, {listing(header, 3)}, as its columns."
    )
    return ["", *header], [[name, *row] for name, row in zip(names, rows, strict=True)]


def _has_text(lines: list[list[Any]]) -> bool:
    """Whether any has words and no number."""
    texts = ([cell for cell in line if isinstance(cell, str) and cell not in MISSING] for line in lines)
    return any(text and not any(map(NUMBER.fullmatch, text)) for text in texts)


def _counts(keys: list[str]) -> bool:
    return set(keys) == set(map(str, range(len(keys))))


def _cells(row: Any, header: list[str], number: int) -> list[str | None]:
    cells = list(map(row.get, header)) if isinstance(row, dict) else row
    if not isinstance(cells, list) or len(cells) != len(header):
        raise unreadable(f"Record {number} does not have one value for each of the {len(header)} columns.")
    if set(map(type, cells)) <= {str, NoneType}:
        return cells
    for name, cell in zip(header, cells, strict=True):
        if isinstance(cell, dict | list):
            raise unreadable(f"Record {number}, column {name!r}: a cell must be one number or text, and is nested.")
    return [json.dumps(cell) if isinstance(cell, bool) else cell for cell in cells]
