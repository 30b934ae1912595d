"""The `consensa` command, and the boundary at which its errors become one line."""

import argparse
import io
import sys
from pathlib import Path
from pkgutil import resolve_name

from pydantic import ValidationError

from consensa import __version__
from consensa.errors import ConsensaError
from consensa.validation import invalid_parameters
from consensa_service.commands import flags, manifest, named


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A console in cp1252 has no ≤, and no α for a gene's name.
            stream.reconfigure(errors="backslashreplace")
    try:
        arguments = parse(manifest.with_kind(sys.argv[1:]))
        resolve_name(f"consensa_service.commands.{arguments.command}:main")(arguments)
    except ValidationError as error:
        sys.exit(f"Error: {invalid_parameters(error.errors())}")
    except (ConsensaError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def port(word: str) -> int:
    """uvloop would wrap a number past the range round to another port."""
    if not 0 <= int(word) < 2**16:
        raise ValueError(word)
    return int(word)


def parse(words: list[str]) -> argparse.Namespace:
    top = argparse.ArgumentParser(prog="consensa", description="Clustering that says how far to trust it.")
    top.add_argument("--version", action="version", version=__version__)
    commands = top.add_subparsers(dest="command", required=True)
    storage = argparse.ArgumentParser(add_help=False)
    storage.add_argument("--data-dir", type=Path, help="where embedded mode keeps its database")

    run = commands.add_parser("run", help="run a job, and save its result and report")
    flags.add_kinds(run, storage)
    named.add_commands(commands, storage, words[:1])
    serve = commands.add_parser("serve", parents=[storage], help="start the web application and the HTTP API")
    serve.add_argument("--host", default="127.0.0.1", help="any address but loopback needs API keys")
    serve.add_argument("--port", type=port, default=8000)
    private = commands.add_parser("private", parents=[storage], help="serve the program that starts it, such as R")
    private.description = "Print a server's address and key as a line of JSON, and serve until the input is closed."
    worker = commands.add_parser("worker", help="start a Celery worker")
    worker.add_argument("--check", action="store_true", help="only see whether the database and the broker answer")
    commands.add_parser("migrate", parents=[storage], help="bring the database's schema up to date")

    keys = commands.add_parser("keys", help="manage API keys").add_subparsers(dest="action", required=True)
    create = keys.add_parser("create", parents=[storage], help="print a new key, once")
    create.add_argument("--project", default="default", help="the project whose data it opens")
    create.add_argument("--name", default="", help="what it is for")
    scopes = ["full", "read", "assign"]
    create.add_argument("--scope", choices=scopes, default="full", help="read: read-only; assign: assign jobs alone")
    keys.add_parser("list", parents=[storage], help="show the keys, without their secrets")
    revoke = keys.add_parser("revoke", parents=[storage], help="end a key at once")
    revoke.add_argument("id", help="the key's id, or the key itself")

    data = commands.add_parser("data", help="list, prune, delete or back up what is stored")
    _add_data_actions(data, storage)
    return top.parse_args(words)


def _add_data_actions(data: argparse.ArgumentParser, storage: argparse.ArgumentParser) -> None:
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
