"""The limits that Linux's control groups set on this process, in version 1 or 2.

Docker sets them on the process's own group. Slurm and systemd set them on a group above it, so every level counts.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

_PROC = Path("/proc/self")


def memory_limit(proc: Path = _PROC) -> float:
    """In bytes; infinite without a limit."""
    limits = [math.inf]
    for group in _groups(proc, "memory"):
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            with suppress(OSError, ValueError):  # No such file in this version, or the word `max`.
                limits.append(int((group / name).read_text()))
    return min(limits)


def core_limit(proc: Path = _PROC) -> float:
    """The processor time allowed for each second; infinite without a limit."""
    limits = [math.inf]
    for group in _groups(proc, "cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):
                quota, period = (int(word) for name in names for word in (group / name).read_text().split())
                limits.append(quota / period if quota > 0 else math.inf)
    return min(limits)


def _groups(proc: Path, controller: str) -> Iterator[Path]:
    """The folders of the process's group and of those above it, as far as they are mounted."""
    try:
        memberships = [line.split(":", 2) for line in (proc / "cgroup").read_text().splitlines()]
        mounts = [line.split() for line in (proc / "mountinfo").read_text(errors="replace").splitlines()]
    except OSError:
        return
    paths = {name: PurePosixPath(path) for _, names, path in memberships for name in names.split(",")}
    for _, _, _, root, mount_point, *_, file_system, _, options in mounts:
        if file_system == "cgroup2":
            path = paths.get("")
        elif file_system == "cgroup" and controller in options.split(","):
            path = paths.get(controller)
        else:
            continue
        below = path.relative_to(root) if path and path.is_relative_to(root) else PurePosixPath()
        yield from (Path(mount_point, level) for level in (below, *below.parents))
