"""What a job may use of the machine, on a server and in the library alike."""

import psutil
from pydantic import ByteSize, Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from consensa_analysis.jobs import cgroups


def _cores() -> int:
    """Those that this process may use, within the quota of its container, service or batch job."""
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1
    return max(1, int(min(cores, cgroups.core_limit())))


def _half_the_memory() -> ByteSize:
    return ByteSize(min(psutil.virtual_memory().total, cgroups.memory_limit()) // 2)


class Limits(BaseSettings):
    """Each is read from the environment variable `CONSENSA_<NAME>`."""

    model_config = SettingsConfigDict(env_prefix="CONSENSA_", env_ignore_empty=True, hide_input_in_errors=True)

    threads: int = Field(default_factory=_cores, ge=1, description="A worker's threads, shared out among its jobs.")
    memory_limit: ByteSize = Field(default_factory=_half_the_memory, description="For one job.")
    upload_limit: ByteSize = Field(ByteSize(4 * 2**30), description="For one file, also after decompression.")
    item_limit: int = Field(2_000_000, ge=1, description="Items in one dataset.")
