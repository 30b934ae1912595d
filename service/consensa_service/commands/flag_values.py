"""From the words that were given for flags to the values of parameters."""

import argparse
import json
import re
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from consensa.datasets import Upload
from consensa.errors import InvalidInput
from consensa.kinds import KINDS
from consensa.recipes import merged
from consensa.spec_fields import dataset_types, takes_list, takes_names
from consensa_service.commands.flags import nested_fields


def recover_inputs(arguments: argparse.Namespace) -> None:
    """A flag takes every word up to the next flag. If that left no INPUT, it gives up the words past its value."""
    if arguments.inputs:
        return
    kind = KINDS[arguments.kind]
    groups: dict[str, type[BaseModel]] = {"spec": kind, "upload": Upload}
    groups |= {f"upload_{name}": Upload for name in kind.model_fields}
    for group, model in groups.items():
        for path, field in nested_fields(model):
            words = getattr(arguments, ".".join([group, *path]), None) or []
            lengths = range(len(words), -1 if _is_switch(field) else 0, -1)
            ends = (end for end in lengths if _fits(_value(words[:end], field), field))
            if words and (end := next(ends, None)) is not None:
                arguments.inputs = [*arguments.inputs, *words[end:]]
                del words[end:]


def values_of(arguments: argparse.Namespace, group: str, model: type[BaseModel]) -> dict[str, Any]:
    """The group's flags that were given, as the model's nested fields."""
    values: dict[str, Any] = {}
    for path, field in nested_fields(model):
        if (words := getattr(arguments, ".".join([group, *path]), None)) is not None:
            value = _value(words, field)
            for name in reversed(path):
                value = {name: value}
            values = merged(values, value)
    return values


def _value(words: list[str], field: FieldInfo) -> Any:
    """The first reading that the field accepts: text, JSON, or a list as in `2 3 4`, `2,3,4` and `2-4`."""
    if not words:
        return True if _is_switch(field) else ""
    if takes_names(field):
        return _by_name(words)
    if dataset_types(field):
        return words if takes_list(field) or len(words) > 1 else words[0]
    pieces = [piece.strip() for word in words for piece in word.split(",")]
    listed = [value for piece in pieces for value in _expanded(piece)]
    readings = [*([_json(words[0]), words[0]] if len(words) == 1 else []), listed, pieces]
    unfit = listed if len(listed) > 1 and not isinstance(readings[0], dict) else readings[0]
    return next((reading for reading in readings if _fits(reading, field)), unfit)


def _by_name(words: list[str]) -> Any:
    """From NAME=FILE. A FILE alone is named after itself, up to its first dot unless that leaves two alike."""
    if len(words) == 1 and isinstance(_json(words[0]), dict):
        return _json(words[0])
    pairs = [word.split("=", 1) if "=" in word and not Path(word).exists() else ["", word] for word in words]
    stems = [Path(file).name.partition(".")[0] for _, file in pairs]
    named = {
        name or (stem if stems.count(stem) == 1 else Path(file).name): file
        for (name, file), stem in zip(pairs, stems, strict=True)
    }
    if len(named) < len(words):
        raise InvalidInput("invalid_parameter", "Two of the views have one name. Give each as NAME=FILE.")
    return named


def _fits(value: Any, field: FieldInfo) -> bool:
    if takes_names(field):
        return isinstance(value, dict)
    if dataset_types(field) or field.annotation is str:  # A path may stand for an id.
        return isinstance(value, list if takes_list(field) else str)
    try:
        TypeAdapter(field.annotation or Any).validate_python(value)
    except ValidationError:
        return False
    return True


def _is_switch(field: FieldInfo) -> bool:
    return bool in (field.annotation, *get_args(field.annotation))


def _expanded(piece: str) -> list[Any]:
    span = re.fullmatch(r"(\d{1,5})(?:-|:|\.\.)(\d{1,5})", piece)
    return list(range(int(span[1]), int(span[2]) + 1)) if span else [_json(piece)]


def _json(word: str) -> Any:
    try:
        return json.loads(word)
    except ValueError:
        return word
