"""The command's start-up time and memory, on Linux: python benchmarks/command.py Spa.csv"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

OUTBRAKE = Path(sys.executable).with_name("outbrake")


def measured(folder: Path, *arguments: str | Path) -> tuple[float, float]:
    """Seconds on the clock and peak megabytes."""
    environment = os.environ | {"OUTBRAKE_CACHE_DIR": str(folder / "cache")}
    started = time.perf_counter()
    child = subprocess.Popen(
        [OUTBRAKE, *arguments], cwd=folder, env=environment, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6


if __name__ == "__main__":
    track = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print("first race: {:.1f} s, {:.0f} MB".format(*measured(folder, "race")))
        for command in ["race"], ["race", track], ["line", track], ["track", track], ["--help"]:
            seconds = statistics.median(measured(folder, *command)[0] for _ in range(7))
            print(f"{' '.join(Path(word).name for word in command)}: {seconds:.2f} s")
        seconds, megabytes = measured(folder, "race", track, "--laps", "50")
        replay = (folder / "replay.html").stat().st_size / 1e6
        print(f"20 cars, 50 laps: {seconds:.1f} s, {megabytes:.0f} MB, replay {replay:.1f} MB")
