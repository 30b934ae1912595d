"""The files of a job that ran in this process."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, BinaryIO, ClassVar

from consensa.results import REPORT
from consensa_analysis.jobs.files import JobFiles
from consensa_analysis.library.memory import MemoryStorage
from consensa_analysis.library.process import computing


@dataclass
class LocalFiles:
    """A result's `FileSource`. Each file is made when it is asked for."""

    storage: MemoryStorage
    job_id: str
    at_once: ClassVar[int] = 1

    def write(self, name: str, file: BinaryIO) -> None:
        with computing():
            if name == REPORT:
                file.write(self._files.report())
            else:
                file.writelines(self._files.render(name))

    @cached_property
    def _files(self) -> JobFiles:
        return JobFiles(self.storage, self.job_id)

    def __reduce__(self) -> tuple[Any, ...]:
        return LocalFiles, (self.storage, self.job_id)
