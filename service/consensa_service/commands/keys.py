"""`consensa keys`."""

import sys
from argparse import Namespace

from consensa_service.commands.storage import opened_database, settings_of
from consensa_store import keys


def main(arguments: Namespace) -> None:
    with opened_database(settings_of(arguments)) as engine, engine.begin() as db:
        if arguments.action == "create":
            id, secret = keys.create(db, arguments.project, arguments.name, arguments.scope)
            print(f"Key {id} opens project {arguments.project}. It is shown only once:", file=sys.stderr)
            print(secret)
        elif arguments.action == "revoke":
            print(f"Revoked {keys.revoke(db, arguments.id)}.")
        else:
            for key in keys.every(db):
                state = "revoked" if key.revoked else "active"
                print(key.id, key.project, state, f"{key.created_at:%Y-%m-%d}", key.name, key.scope, sep="\t")
