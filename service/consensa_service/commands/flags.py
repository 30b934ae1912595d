"""The flags of `consensa run`, derived from the kinds' specs."""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from consensa.datasets import Upload
from consensa.docstrings import prose_of
from consensa.kinds import KINDS
from consensa.spec_fields import dataset_types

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
        if not dataset_types(field) or name == main_input(spec):
            continue
        for option in Upload.model_fields:
            spellings = dict.fromkeys(f"--{name}.{option}".replace("_", mark) for mark in "-_")
            parser.add_argument(*spellings, dest=f"upload_{name}.{option}", nargs="*", help=argparse.SUPPRESS)


def nested_fields(model: type[BaseModel], *parents: str) -> Iterator[tuple[tuple[str, ...], FieldInfo]]:
    """Each field with its path, and so those of its groups, such as `("preprocess", "log2")`."""
    for name, field in model.model_fields.items():
        yield (*parents, name), field
        for option in (field.annotation, *get_args(field.annotation)):
            if isinstance(option, type) and issubclass(option, BaseModel):
                yield from nested_fields(option, *parents, name)


def _add_fields(group: Any, prefix: str, model: type[BaseModel], taken: set[str]) -> None:
    """`preprocess.top_features` is also `--top-features`, where that name is free."""
    for path, field in sorted(nested_fields(model), key=lambda leaf: len(leaf[0])):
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
    of_job = not dataset_types(spec.model_fields[main_input(spec)])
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
