"""The `consensa` command, and the boundary at which its errors become one line."""

import io
import sys
from pkgutil import resolve_name

from pydantic import ValidationError

from consensa.errors import ConsensaError
from consensa.validation import invalid_parameters
from consensa_service.commands.arguments import parse
from consensa_service.commands.output import discard_rest
from consensa_service.commands.spec_file import with_kind


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A console in cp1252 has no ≤, and no α for a gene's name.
            stream.reconfigure(errors="backslashreplace")
    try:
        arguments = parse(with_kind(sys.argv[1:]))
        resolve_name(f"consensa_service.commands.{arguments.command}:main")(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader has all that it wants. The status is that of a program ended by SIGPIPE.
        discard_rest(sys.stdout)
        sys.exit(141)
    except ValidationError as error:
        sys.exit(f"Error: {invalid_parameters(error.errors())}")
    except (ConsensaError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
