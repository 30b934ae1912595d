"""`consensa keys`."""

import sys
from argparse import Namespace

from consensa_migrations import upgrade
from consensa_service.commands.storage import plain_errors, settings_of
from consensa_store import keys
from consensa_store.database import connect


def main(arguments: Namespace) -> None:
    settings = settings_of(arguments)
    with plain_errors():
        engine = connect(settings)
        if not settings.production:
            upgrade(engine)
        with engine.begin() as db:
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
