"""The actions that `consensa models` and `consensa recipes` share."""

from argparse import Namespace
from collections.abc import Callable, Iterable
from typing import TypeVar

from consensa.named_versions import Version

V = TypeVar("V", bound=Version)


def show_delete_or_list(
    arguments: Namespace,
    get: Callable[[str], Version],
    delete: Callable[[str], None],
    every: Callable[..., Iterable[V]],
    columns: Callable[[V], list[str]],
) -> None:
    """`get`, `delete` and `every` are the client's methods. `columns` stand between a row's date and its note."""
    if arguments.action == "show":
        print(get(arguments.name).model_dump_json(indent=1))
    elif arguments.action == "delete":
        delete(arguments.name)
        print(f"Deleted {arguments.name}.")
    else:
        for version in every(name=arguments.name):
            note = " ".join((version.description or "").split())
            print(version.reference, f"{version.created_at:%Y-%m-%d}", *columns(version), note, sep="\t")
