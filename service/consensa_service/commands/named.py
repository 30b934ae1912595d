"""The arguments of `consensa models`, `consensa recipes` and `consensa jobs`."""

from argparse import ArgumentParser
from typing import Any

from consensa.kinds import KINDS
from consensa_service.commands import flags

JOB_FILTERS = {
    "created_after": "a date or time, in UTC unless it names a zone",
    "created_before": "the same; it is left out",
    "external_id": "your own id",
    "tag": "one of its tags",
    "kind": "such as assign",
    "state": "queued, running, succeeded, failed or cancelled",
    "submitted_by": "a key's id",
}
_SOURCE = "a job's id, or the folder of its results"


def add_commands(commands: Any, storage: ArgumentParser, chosen: list[str]) -> None:
    """`chosen` holds the first word of the command line. Making the kinds' flags takes time, so it waits for that."""
    save = _add_actions(commands, "model", storage).add_parser(
        "save", parents=[storage], help="save a finished clustering as a name's next version"
    )
    _add_name(save)
    save.add_argument("job", metavar="JOB", help=_SOURCE)
    save.add_argument("--k", type=int, help="take its clusters at this k")

    save = _add_actions(commands, "recipe", storage).add_parser("save", help="save flags as a name's next version")
    kinds = save.add_subparsers(dest="kind", required=True, metavar="KIND", help=f"one of {', '.join(KINDS)}")
    for kind, spec in KINDS.items() if chosen == ["recipes"] else ():
        parser = kinds.add_parser(kind, parents=[storage], usage="%(prog)s NAME [--FLAG VALUE ...]", allow_abbrev=False)
        _add_name(parser)
        parser.add_argument("--from", dest="source", metavar="JOB", help=f"start from {_SOURCE}")
        flags.add_parameters(parser, spec, taken={"from", "description"})

    about = "list jobs: id, time, kind, state, external id, key and warnings"
    jobs = commands.add_parser("jobs", parents=[storage], help=about)
    for name, meaning in JOB_FILTERS.items():
        jobs.add_argument(f"--{name.replace('_', '-')}", dest=f"only_{name}", metavar="VALUE", help=meaning)


def _add_actions(commands: Any, noun: str, storage: ArgumentParser) -> Any:
    command = commands.add_parser(f"{noun}s", help=f"save, list, show or delete named {noun}s")
    actions = command.add_subparsers(dest="action", required=True)
    listing = actions.add_parser("list", parents=[storage], help="show every version, newest first")
    listing.add_argument("name", nargs="?", metavar="NAME", help="only this name's")
    show = actions.add_parser("show", parents=[storage], help="print one version as JSON")
    show.add_argument("name", metavar="NAME[@VERSION]")
    delete = actions.add_parser("delete", parents=[storage], help="delete one version")
    delete.add_argument("name", metavar="NAME@VERSION")
    return actions


def _add_name(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="letters, digits and _.-")
    parser.add_argument("--description", help="your own note")
