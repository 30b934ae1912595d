"""`consensa private`: a server for the one program that started it, such as the R package."""

import json
import sys
from argparse import Namespace
from contextlib import closing

from consensa_service.commands.embedded import embedded_settings, served
from consensa_service.commands.storage import plain_errors
from consensa_worker.subprocesses.calls import LoadKind, LoadReaders
from consensa_worker.subprocesses.pool import Pool


def main(arguments: Namespace) -> None:
    """The key goes down a pipe, where no other user can read it. The input closes however the program ends."""
    settings = embedded_settings(arguments)
    with closing(Pool(settings, [[LoadReaders(), LoadKind()]])) as pool:
        pool.start(1)
        with plain_errors(), served(settings, pool) as (url, key):
            print(json.dumps({"url": url, "key": key}), flush=True)
            sys.stdin.buffer.read()
