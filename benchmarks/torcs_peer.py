"""Times Debian's TORCS racing ten of its own robots, with no display."""

import resource
import subprocess
import tempfile
from pathlib import Path
from xml.etree import ElementTree

TORCS = Path("/usr/games/torcs")
ROBOTS = 10


def race_file(robot: str, track: str, laps: int) -> str:
    def section(name: str, *children: str, **values: object) -> str:
        attributes = [
            f"<att{'str' if isinstance(value, str) else 'num'} "
            f'name="{key.replace("_", " ")}" val="{value}"/>'
            for key, value in values.items()
        ]
        return f'<section name="{name}">{"".join([*attributes, *children])}</section>'

    def named(name: str) -> str:
        return f'<attstr name="name" val="{name}"/>'

    first = 0 if robot in ("bt", "olethros") else 1
    drivers = [section(str(n + 1), idx=n + first, module=robot) for n in range(ROBOTS)]
    grid = section("Starting Grid", rows=2, distance_to_start=25, distance_between_columns=20)
    sections = [
        section("Header", named("Bench")),
        section("Tracks", section("1", named(track), category="road")),
        section("Races", section("1", named("Bench"))),
        section("Bench", grid, laps=laps, type="race", starting_order="drivers list"),
        section("Drivers", *drivers),
    ]
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<params name="bench">{"".join(sections)}</params>'
    )


def run(robot: str, track: str, laps: int) -> tuple[float, float]:
    """Car-seconds raced, and the CPU seconds that it took."""
    with tempfile.TemporaryDirectory() as home:
        path = Path(home) / "bench.xml"
        path.write_text(race_file(robot, track, laps))
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        environment = {"HOME": home, "PATH": "/usr/bin:/bin"}
        subprocess.run([TORCS, "-r", path], env=environment, capture_output=True, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        (results,) = Path(home).glob(".torcs/results/bench/*.xml")
        times = ElementTree.parse(results).findall(".//*[@name='Rank']/*/*[@name='time']")
    assert len(times) == ROBOTS, "TORCS did not race all its robots"
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return sum(float(time.attrib["val"]) for time in times), cpu_s


def car_seconds_per_cpu_second(robot: str = "berniw", track: str = "forza") -> float:
    """From the difference between a long and a short race, so that loading does not count."""
    (short_s, short_cpu_s), (long_s, long_cpu_s) = run(robot, track, 1), run(robot, track, 4)
    return (long_s - short_s) / (long_cpu_s - short_cpu_s)
