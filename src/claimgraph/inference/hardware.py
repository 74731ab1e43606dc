"""What this process may use, found without importing torch."""

import math
import os
import re
import shutil
from importlib.util import find_spec
from pathlib import Path


def usable_cores(cgroups: Path = Path("/sys/fs/cgroup")) -> int:
    """Within the process's affinity and a container's quota, and shared among a launcher's processes."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = map(int, " ".join((cgroups / name).read_text() for name in names).split())
        except (OSError, ValueError):  # no such version of cgroups, or no limit
            continue
        if quota > 0:
            cores = min(cores, math.ceil(quota / period))
    return max(1, cores // int(os.environ.get("LOCAL_WORLD_SIZE", 1)))


def may_have_gpu() -> bool:
    """Whether a driver is installed, no setting hides its devices, and torch was built for them."""
    if not shutil.which("nvidia-smi") or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    torch = find_spec("torch")
    version = Path(torch.origin).with_name("version.py") if torch and torch.origin else None
    return bool(version and version.exists() and re.search(r"^cuda\b.*= ['\"]", version.read_text(), re.MULTILINE))
