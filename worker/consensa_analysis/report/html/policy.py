"""The page's style and script, and the content security policy that allows those two alone."""

import base64
import hashlib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

_SCRIPTS = ("page", "save", "tables", "figures", "scatter", "files", "start")
"""They share one scope, in this order."""


@dataclass(frozen=True)
class Assets:
    style: str
    script: str

    @property
    def policy(self) -> str:
        return (
            f"default-src 'none'; img-src data:; style-src {_hash(self.style)}; script-src {_hash(self.script)}; "
            "base-uri 'none'; form-action 'none'"
        )


@cache
def assets() -> Assets:
    folder = files(__package__)
    script = "\n".join((folder / "script" / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    return Assets((folder / "page.css").read_text("utf-8"), script)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
