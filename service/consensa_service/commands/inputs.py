"""From the paths and sample names on the command line to specs with dataset ids."""

from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from consensa import Client
from consensa.datasets import DatasetType, Upload
from consensa.errors import InvalidInput, NotFound
from consensa.folders import holds_10x_matrix
from consensa.kinds import KINDS
from consensa.recipes import Recipe, merged
from consensa.spec import Result, Spec
from consensa.spec_fields import dataset_fields, dataset_types, implied_reading, job_fields
from consensa_service.commands.flag_values import recover_inputs, values_of
from consensa_service.commands.flags import main_input
from consensa_service.commands.spec_file import SpecFile, read_spec_file


@dataclass(frozen=True)
class Planned:
    """One job. Its input is uploaded only when its spec is asked for."""

    folder: str
    """The name of its own folder, if it is one of several."""
    spec: Callable[[], Spec[Any]]


def plan(client: Client, arguments: Namespace, recipe: Recipe | None = None) -> list[Planned]:
    """A kind that takes one dataset makes a job of each input. Wrong parameters are refused before any upload."""
    recover_inputs(arguments)
    kind = KINDS[arguments.kind]
    spec_file = read_spec_file(arguments.spec)
    fields = _parameters(arguments, recipe, spec_file)
    options = values_of(arguments, "upload", Upload)
    Upload.model_validate(options)
    main = main_input(kind)
    words = [word for given in arguments.inputs for word in _contents(given, dataset_types(kind.model_fields[main]))]
    if not words:
        requests = [fields]
    elif main in ("datasets", "jobs"):
        requests = [fields | {main: words}]
    else:
        requests = [fields | {main: word} for word in words]
    _spec(arguments.kind, requests[0], lambda _, word: str(hash(word)))  # A trial, with stand-ins for the ids.
    readers = _readers_of_flags(kind, requests[0], spec_file.inputs)
    # A sample's items are in rows, which `--items` may repeat.
    unheeded = [name for name in options if name != "items" or any(word.startswith("ds_") for word in words)]
    if unheeded and not readers:
        flag = "--" + unheeded[0].replace("_", "-")
        raise InvalidInput("invalid_parameter", f"`{flag}` says how to read a file, and no input here is one.")

    @cache
    def id_of(name: str, word: str) -> str:
        types = dataset_types(kind.model_fields[name])
        if not types:
            return job_named(word)
        is_main = name == main or "table" in types
        flagged = {key: value for key, value in options.items() if (is_main if key == "items" else name in readers)}
        flagged |= values_of(arguments, f"upload_{name}", Upload)
        recorded = spec_file.reading_of(name, word)
        reading = (recipe.reading if recipe and is_main else {}) | recorded | flagged
        if word in spec_file.inputs:
            word = spec_file.locate(client, word, read_anew=reading != recorded)
        return _dataset(client, word, types, reading)

    folders = _folders(words) if len(requests) > 1 else [""]
    specs = [partial(_spec, arguments.kind, request, id_of) for request in requests]
    return [Planned(folder, spec) for folder, spec in zip(folders, specs, strict=True)]


def _parameters(arguments: Namespace, recipe: Recipe | None, spec_file: SpecFile) -> dict[str, Any]:
    """Flags override the file of `--spec`, and that overrides the recipe."""
    saved = {"kind": recipe.kind, **recipe.parameters} if recipe else {}
    for named in (saved.get("kind"), spec_file.fields.get("kind")):
        if named not in (None, arguments.kind):
            raise InvalidInput("invalid_parameter", f"These parameters are for `consensa run {named}`.")
    return merged(merged(saved, spec_file.fields), values_of(arguments, "spec", KINDS[arguments.kind]))


def _readers_of_flags(kind: type[Spec[Any]], request: dict[str, Any], recorded: Container[str]) -> list[str]:
    """The parameters whose files the reading flags are for: INPUT and other tables, or else any that name files."""
    types = {name: dataset_types(field) for name, field in kind.model_fields.items()}
    words = {name: _words(request.get(name)) for name in types if types[name]}
    files = [name for name in words if any(word in recorded or Path(word).exists() for word in words[name])]
    return [name for name in files if name == main_input(kind) or "table" in types[name]] or files


def _words(given: Any) -> list[str]:
    values = given.values() if isinstance(given, dict) else given if isinstance(given, list) else [given]
    return [value for value in values if value and isinstance(value, str)]


def _spec(kind: str, request: dict[str, Any], id_of: Callable[[str, str], str]) -> Spec[Any]:
    """With `id_of(its field, the word)` in place of each word that names a dataset or a job."""

    def by_id(name: str, given: Any) -> Any:
        if isinstance(given, dict):
            return {key: by_id(name, word) for key, word in given.items()}
        if isinstance(given, list):
            return [by_id(name, word) for word in given]
        return id_of(name, given) if given and isinstance(given, str) else given

    inputs = [name for name in request if name in dataset_fields(kind) or name in job_fields(kind)]
    return KINDS[kind].model_validate(request | {name: by_id(name, request[name]) for name in inputs})


def _folders(words: list[str]) -> list[str]:
    names = [Path(word).resolve().name for word in words]
    counts = Counter(name.casefold() for name in names)
    return [name if counts[name.casefold()] == 1 else f"{number}-{name}" for number, name in enumerate(names, 1)]


def job_named(word: str) -> str:
    """The job whose result `consensa run` saved in this folder. Any other word is an id, or a model's name."""
    return saved_result(Path(word)).provenance.job if Path(word, "result.json").is_file() else word


def saved_result(folder: Path) -> Result:
    return Result.model_validate_json((folder / "result.json").read_bytes())


def _contents(word: str, types: list[DatasetType]) -> list[str]:
    """A folder stands for its files, unless it is a 10x matrix, is to be one `proteins` dataset, or names a job."""
    if not word:  # As from a shell's variable that is not set. As a path it would be the working folder.
        raise InvalidInput("invalid_parameter", "INPUT is empty.")
    if not Path(word).is_dir() or not types or "proteins" in types or holds_10x_matrix(Path(word)):
        return [word]
    files = sorted(str(path) for path in Path(word).iterdir() if path.is_file() and not path.name.startswith("."))
    if not files:
        raise NotFound("file_not_found", f"The folder {word!r} holds no file.")
    return files


def _dataset(client: Client, word: str, types: list[DatasetType], options: dict[str, Any]) -> str:
    if Path(word).exists():
        return client.upload(word, **implied_reading(types) | options).id
    if word.startswith("ds_"):
        return word
    if word not in (names := [sample.name for sample in client.samples()]):
        raise NotFound("file_not_found", f"{word!r} is neither a file nor a sample ({', '.join(names)}).")
    if options.get("items") == "columns":
        raise InvalidInput("invalid_parameter", f"`items`: the sample {word!r} has its items in rows.")
    return client.sample(word).id
