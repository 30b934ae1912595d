"""The files of a job that a server ran."""

from dataclasses import dataclass
from types import NoneType
from typing import BinaryIO, ClassVar, Self

from consensa.client.routes import escaped
from consensa.client.transport import Transport
from consensa.results import REPORT


@dataclass(frozen=True)
class RemoteFiles:
    """A result's `FileSource`, over its client's connection. `job_path` is the job's route."""

    transport: Transport
    job_path: str
    at_once: ClassVar[int] = 2

    def write(self, name: str, file: BinaryIO) -> None:
        route = "report" if name == REPORT else f"files/{escaped(name)}"
        self.transport.download(f"{self.job_path}/{route}", file)

    def __deepcopy__(self, _: object) -> Self:
        return self

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        """A pickled result comes back without its source, since the connection holds an API key."""
        return NoneType, ()
