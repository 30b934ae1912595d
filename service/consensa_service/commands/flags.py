"""The flags of `consensa run`, derived from the kinds' specs."""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from consensa.datasets import Upload
from consensa.docstrings import prose_of
from consensa.errors import InvalidInput
from consensa.kinds import KINDS
from consensa.recipes import merged
from consensa.validation import dataset_types, takes_list, takes_names

JOB_FIELDS = ("job", "jobs", "model", "within")
"""The parameters that name a finished job."""
_SIDE_INPUTS = "For another file than INPUT, put its flag's name in front, as in --annotations.header-line."


def main_input(spec: type[BaseModel]) -> str:
    """The field that INPUT fills."""
    return next(name for name in ("dataset", "datasets", "job", "jobs") if name in spec.model_fields)


def add_kinds(run: argparse.ArgumentParser, storage: argparse.ArgumentParser) -> None:
    kinds = run.add_subparsers(dest="kind", required=True, metavar="KIND")
    for kind, spec in KINDS.items():
        about = prose_of(spec.__doc__ or "").replace("%", "%%")
        parser = kinds.add_parser(
            kind,
            parents=[storage],
            help=about.partition("\n")[0],
            description=about,
            usage="%(prog)s [INPUT ...] [--FLAG VALUE ...]",
            allow_abbrev=False,
        )
        parser.add_argument("inputs", nargs="*", metavar="INPUT", help=_input_help(spec))
        parser.add_argument("--spec", type=Path, metavar="FILE.json", help="parameters, or a result.json to repeat")
        parser.add_argument("--recipe", metavar="NAME[@VERSION]", help="a saved recipe; --spec and flags override it")
        parser.add_argument("--dry-run", action="store_true", help="only print the parameters and the estimated cost")
        parser.add_argument("--external-id", metavar="TEXT", help="your own id for the job")
        parser.add_argument("--out", type=Path, default=Path("consensa-results"), metavar="DIR")
        parser.add_argument("--all-files", action="store_true", help="save the large files too")
        add_parameters(parser, spec, taken={"spec", "out", "recipe"})
        add_side_inputs(parser, spec)


def add_parameters(parser: argparse.ArgumentParser, spec: type[BaseModel], taken: set[str]) -> None:
    """A flag for each of the kind's parameters and each reading option, but for the names that are `taken`."""
    taken = taken | {"kind", "dataset", "datasets"}
    _add_fields(parser.add_argument_group("parameters"), "spec", spec, taken)
    _add_fields(parser.add_argument_group("reading the input", _SIDE_INPUTS), "upload", Upload, taken | {"filename"})


def add_side_inputs(parser: argparse.ArgumentParser, spec: type[BaseModel]) -> None:
    """`--annotations.header-line` and the like: the reading options of each file that is not INPUT."""
    for name, field in spec.model_fields.items():
        for option in Upload.model_fields if dataset_types(field) and name != main_input(spec) else ():
            spellings = dict.fromkeys(f"--{name}.{option}".replace("_", mark) for mark in "-_")
            parser.add_argument(*spellings, dest=f"upload_{name}.{option}", nargs="*", help=argparse.SUPPRESS)


def release_inputs(arguments: argparse.Namespace) -> None:
    """A flag takes every word up to the next flag. If that left no INPUT, it gives up the words past its value."""
    if arguments.inputs:
        return
    kind = KINDS[arguments.kind]
    groups: dict[str, type[BaseModel]] = {"spec": kind, "upload": Upload}
    groups |= {f"upload_{name}": Upload for name in kind.model_fields}
    for group, model in groups.items():
        for path, field in _leaves(model):
            words = getattr(arguments, ".".join([group, *path]), None) or []
            lengths = range(len(words), -1 if _is_switch(field) else 0, -1)
            ends = (end for end in lengths if _fits(_value(words[:end], field), field))
            if words and (end := next(ends, None)) is not None:
                arguments.inputs = [*arguments.inputs, *words[end:]]
                del words[end:]


def values_of(arguments: argparse.Namespace, group: str, model: type[BaseModel]) -> dict[str, Any]:
    """The group's flags that were given, as the model's nested fields."""
    values: dict[str, Any] = {}
    for path, field in _leaves(model):
        if (words := getattr(arguments, ".".join([group, *path]), None)) is not None:
            value = _value(words, field)
            for name in reversed(path):
                value = {name: value}
            values = merged(values, value)
    return values


def _leaves(model: type[BaseModel], *parents: str) -> Iterator[tuple[tuple[str, ...], FieldInfo]]:
    for name, field in model.model_fields.items():
        yield (*parents, name), field
        for option in (field.annotation, *get_args(field.annotation)):
            if isinstance(option, type) and issubclass(option, BaseModel):
                yield from _leaves(option, *parents, name)


def _add_fields(group: Any, prefix: str, model: type[BaseModel], taken: set[str]) -> None:
    """`preprocess.top_features` is also `--top-features`, where that name is free."""
    for path, field in sorted(_leaves(model), key=lambda leaf: len(leaf[0])):
        names = [name for name in dict.fromkeys([path[-1], ".".join(path)]) if name not in taken]
        taken.update(names)
        if names:
            spellings = dict.fromkeys(f"--{form}" for name in names for form in (name.replace("_", "-"), name))
            options: dict[str, Any] = {"dest": ".".join([prefix, *path]), "nargs": "*", "metavar": "VALUE"}
            shown, *hidden = spellings
            group.add_argument(shown, help=_help(field).replace("%", "%%"), **options)
            if hidden:
                group.add_argument(*hidden, help=argparse.SUPPRESS, **options)


def _input_help(spec: type[BaseModel]) -> str:
    of_job = main_input(spec) in JOB_FIELDS
    return "a job's id, or the folder of its results" if of_job else "a file, a folder or a built-in sample"


def _help(field: FieldInfo) -> str:
    choices = re.findall(r"'([\w-]+)'", "".join(re.findall(r"Literal\[.*?]", str(field.annotation))))
    plain = isinstance(field.default, str | int | float)
    return " ".join(
        [
            field.description or "These settings, as JSON.",
            *([f"One of: {', '.join(choices)}."] if choices else []),
            *([f"Default: {field.default}."] if plain else []),
        ]
    )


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
