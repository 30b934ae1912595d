"""What code in a subprocess can reach: the settings, the database and its parent."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Engine

from consensa_store.settings import Settings
from consensa_worker.subprocesses.calls import Progress
from consensa_worker.subprocesses.pipe import Exempt


@dataclass(frozen=True)
class Host:
    """One for each subprocess. `report` sends progress to the parent."""

    settings: Settings
    engine: Engine
    report: Callable[[Progress | Exempt], None]
    cache: dict[str, Any] = field(default_factory=dict)
    """What a call leaves for the next of its type. A pause, or a call of another type, empties it."""
