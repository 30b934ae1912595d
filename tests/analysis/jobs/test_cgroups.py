"""Limits are found in folders laid out as Docker, systemd and Slurm lay them out."""

import math

import pytest

from consensa_analysis.jobs.cgroups import core_limit, memory_limit

V2 = "30 24 0:26 / {top} rw,nosuid shared:4 - cgroup2 cgroup2 rw"
V1 = """31 24 0:27 {root} {top}/memory rw - cgroup cgroup rw,memory
32 24 0:28 {root} {top}/cpu rw - cgroup cgroup rw,cpu,cpuacct"""
LAYOUTS = {
    "docker": ("0::/", V2, "/", {"memory.max": "4000", "cpu.max": "150000 100000"}),
    "systemd": (
        "0::/system.slice/consensa.service",
        V2,
        "/",
        {
            "system.slice/memory.max": "9000",
            "system.slice/cpu.max": "150000 100000",
            "system.slice/consensa.service/memory.max": "max",
            "system.slice/consensa.service/memory.high": "4000",
            "system.slice/consensa.service/cpu.max": "max 100000",
            "system.slice/other.service/memory.max": "1",
        },
    ),
    "slurm on version 1": (
        "4:memory:/slurm/job_7/step_0\n2:cpu,cpuacct:/slurm/job_7\n0::/",
        V1,
        "/",
        {
            "memory/slurm/job_7/memory.limit_in_bytes": "4000",
            "memory/slurm/job_7/step_0/memory.limit_in_bytes": "9223372036854771712",
            "cpu/cpu.cfs_quota_us": "-1",
            "cpu/cpu.cfs_period_us": "100000",
            "cpu/slurm/job_7/cpu.cfs_quota_us": "150000",
            "cpu/slurm/job_7/cpu.cfs_period_us": "100000",
        },
    ),
    "docker on version 1": (
        "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc",
        V1,
        "/docker/abc",
        {"memory/memory.limit_in_bytes": "4000", "cpu/cpu.cfs_quota_us": "150000", "cpu/cpu.cfs_period_us": "100000"},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_tightest_limit_at_any_level_counts(layout, tmp_path):
    membership, mounts, root, files = LAYOUTS[layout]
    (tmp_path / "cgroup").write_text(membership)
    (tmp_path / "mountinfo").write_text(mounts.format(top=tmp_path / "sys", root=root))
    for name, text in files.items():
        (tmp_path / "sys" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "sys" / name).write_text(text + "\n")
    assert (memory_limit(tmp_path), core_limit(tmp_path)) == (4000, 1.5)


def test_a_system_without_control_groups_has_no_limit(tmp_path):
    assert memory_limit(tmp_path) == core_limit(tmp_path) == math.inf
