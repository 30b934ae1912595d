"""The arguments of every subcommand. Those that follow from the kinds are in `flags.py`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any, get_args

from consensa import __version__
from consensa.kinds import KINDS
from consensa.sessions import Scope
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


def parse(words: list[str]) -> Namespace:
    top = ArgumentParser(prog="consensa", description="Clustering that says how far to trust it.")
    top.add_argument("--version", action="version", version=__version__)
    commands = top.add_subparsers(dest="command", required=True)
    storage = ArgumentParser(add_help=False)
    storage.add_argument("--data-dir", type=Path, help="where embedded mode keeps its database")

    run = commands.add_parser("run", help="run a job, and save its result and report")
    flags.add_kinds(run, storage)
    _add_models(commands, storage)
    _add_recipes(commands, storage, with_kinds=words[:1] == ["recipes"])  # Making the kinds' flags takes time.
    _add_jobs(commands, storage)
    serve = commands.add_parser("serve", parents=[storage], help="start the web application and the HTTP API")
    serve.add_argument("--host", default="127.0.0.1", help="any address but loopback needs API keys")
    serve.add_argument("--port", type=port, default=8000)
    private = commands.add_parser("private", parents=[storage], help="serve the program that starts it, such as R")
    private.description = "Print a server's address and key as a line of JSON, and serve until the input is closed."
    worker = commands.add_parser("worker", help="start a Celery worker")
    worker.add_argument("--check", action="store_true", help="only see whether the database and the broker answer")
    commands.add_parser("migrate", parents=[storage], help="bring the database's schema up to date")
    _add_keys(commands, storage)
    _add_data(commands, storage)
    return top.parse_args(words)


def port(word: str) -> int:
    """uvloop would wrap a number past the range round to another port."""
    if not 0 <= int(word) < 2**16:
        raise ValueError(word)
    return int(word)


def _add_keys(commands: Any, storage: ArgumentParser) -> None:
    keys = commands.add_parser("keys", help="manage API keys").add_subparsers(dest="action", required=True)
    create = keys.add_parser("create", parents=[storage], help="print a new key, once")
    create.add_argument("--project", default="default", help="the project whose data it opens")
    create.add_argument("--name", default="", help="what it is for")
    scopes = get_args(Scope)
    create.add_argument("--scope", choices=scopes, default="full", help="read: read-only; assign: assign jobs alone")
    keys.add_parser("list", parents=[storage], help="show the keys, without their secrets")
    revoke = keys.add_parser("revoke", parents=[storage], help="end a key at once")
    revoke.add_argument("id", help="the key's id, or the key itself")


def _add_data(commands: Any, storage: ArgumentParser) -> None:
    data = commands.add_parser("data", help="list, prune, delete or back up what is stored")
    actions = data.add_subparsers(dest="action", required=True)
    listing = actions.add_parser("list", parents=[storage], help="show the datasets and jobs, with their sizes")
    prune = actions.add_parser("prune", parents=[storage], help="delete what is old and not in use")
    prune.add_argument("--older-than", type=float, required=True, metavar="DAYS", help="0 for all that has ended")
    for action in (listing, prune):
        action.add_argument("--project", help="only this project's")
    delete = actions.add_parser("delete", parents=[storage], help="delete datasets, jobs or batches")
    delete.add_argument("ids", nargs="+", metavar="ID")
    delete.add_argument("--cascade", action="store_true", help="and the jobs that use them")
    backup = actions.add_parser("backup", parents=[storage], help="copy the SQLite database, also while it is in use")
    backup.add_argument("file", type=Path, help="a new file, which only you can read")


def _add_models(commands: Any, storage: ArgumentParser) -> None:
    save = _add_version_actions(commands, "model", storage).add_parser(
        "save", parents=[storage], help="save a finished clustering as a name's next version"
    )
    _add_name(save)
    save.add_argument("job", metavar="JOB", help=_SOURCE)
    save.add_argument("--k", type=int, help="take its clusters at this k")


def _add_recipes(commands: Any, storage: ArgumentParser, with_kinds: bool) -> None:
    save = _add_version_actions(commands, "recipe", storage).add_parser(
        "save", help="save flags as a name's next version"
    )
    kinds = save.add_subparsers(dest="kind", required=True, metavar="KIND", help=f"one of {', '.join(KINDS)}")
    for kind, spec in KINDS.items() if with_kinds else ():
        parser = kinds.add_parser(kind, parents=[storage], usage="%(prog)s NAME [--FLAG VALUE ...]", allow_abbrev=False)
        _add_name(parser)
        parser.add_argument("--from", dest="source", metavar="JOB", help=f"start from {_SOURCE}")
        flags.add_parameters(parser, spec, taken={"from", "description"})


def _add_jobs(commands: Any, storage: ArgumentParser) -> None:
    about = "list jobs: id, time, kind, state, external id, key and warnings"
    jobs = commands.add_parser("jobs", parents=[storage], help=about)
    for name, meaning in JOB_FILTERS.items():
        jobs.add_argument(f"--{name.replace('_', '-')}", dest=f"only_{name}", metavar="VALUE", help=meaning)


def _add_version_actions(commands: Any, noun: str, storage: ArgumentParser) -> Any:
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
