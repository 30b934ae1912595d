"""A request as a command line. Whatever a user wrote goes through `shlex`."""

import json
import shlex
from typing import Any

from pydantic import BaseModel

from consensa.kinds import KINDS
from consensa.spec_fields import dataset_fields, dataset_types
from consensa_service.commands.flags import main_input
from consensa_service.repetition.sources import Source


def command_for(request: dict[str, Any], sources: dict[str, Source], url: str) -> str:
    kind = request["kind"]
    fields, main = KINDS[kind].model_fields, main_input(KINDS[kind])
    inputs = {name: request[name] for name in dataset_fields(kind) if name in request}
    if sum("table" in dataset_types(fields[name]) for name in inputs) > 1:
        sources = {}  # The reading flags of one table would apply to the others too.
    positional, flags = list[str](), list[str]()
    for name in (name for name in fields if name in request and name != "kind"):
        if isinstance(fields[name].default, BaseModel) and isinstance(request[name], dict):
            for member, value in request[name].items():  # As in `--preprocess.top-features 2000`.
                flags += _flag(f"{name}.{member}", value)
            continue
        if name not in inputs and name != main:
            flags += _flag(name, request[name])
            continue
        words, options = _input_words(request[name], sources)
        types = dataset_types(fields[name])
        if "table" not in types and options.get("type") in types[:1]:
            del options["type"]  # The command gives it by itself.
        if name == main:
            positional = words
        else:
            flags += [_spelled(name), *words]
        for option, value in options.items():
            flags += _flag(option if name == main else f"{name}.{option}", value)
    return f"CONSENSA_URL={shlex.quote(url)} {shlex.join(['consensa', 'run', kind, *positional, *flags])}"


def _input_words(given: Any, sources: dict[str, Source]) -> tuple[list[str], dict[str, Any]]:
    """The words for one parameter's datasets, and their reading options. Files that differ in those go by id."""
    values = given.values() if isinstance(given, dict) else given if isinstance(given, list) else [given]
    words, options = [str(id) for id in values], dict[str, Any]()
    files = [sources[id] for id in words if id in sources]
    if words and len(files) == len(words) and all(file.options == files[0].options for file in files):
        words = [f"./{file.name}" if file.name.startswith("-") else file.name for file in files]
        options = dict(files[0].options)
    if isinstance(given, dict):
        named = dict(zip(given, words, strict=True))
        are_plain = not any("=" in key or key.startswith("-") for key in named)
        words = [f"{key}={word}" for key, word in named.items()] if are_plain else [_word(named)]
    return words, options


def _flag(name: str, value: Any) -> list[str]:
    word = _word(value)
    return [f"{_spelled(name)}={word}"] if word.startswith("-") else [_spelled(name), word]


def _spelled(name: str) -> str:
    return "--" + name.replace("_", "-")


def _word(value: Any) -> str:
    if isinstance(value, list) and value and all(isinstance(entry, int) for entry in value):
        is_range = len(value) > 2 and value[0] >= 0 and value == list(range(value[0], value[0] + len(value)))
        return f"{value[0]}-{value[-1]}" if is_range else ",".join(map(str, value))
    is_plain_text = isinstance(value, str) and value != "null" and not value.startswith('"')
    return str(value) if is_plain_text else json.dumps(value, ensure_ascii=False)
