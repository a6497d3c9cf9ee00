"""Counts each car's laps and times them."""

from outbrake.core.clock import CONTROL_HZ
from outbrake.core.kernels import double_kernel
from outbrake.core.records import Array, Double
from outbrake.sensing.pose import Pose
from outbrake.track.locate import edges_at
from outbrake.track.sector import Sector


class Progress:
    distance: Double  # m past the start line, counting laps
    crossings: int  # of the start line, less those made backwards; the grid is behind it
    laps_done: int
    off_track_ticks: int  # these two stop counting at the flag
    damage: float


@double_kernel
def keep_time(
    progress: Progress, pose: Pose, sector: Sector, length: float, tick: int, lap_ends: Array[float]
) -> None:
    """Note where a car has got to by the end of `tick`. After its last lap it becomes a ghost."""
    before = progress.distance
    distance = pose.place.s + progress.crossings * length
    if distance - before < -0.5 * length:
        progress.crossings += 1
    elif distance - before > 0.5 * length:
        progress.crossings -= 1
    progress.distance = pose.place.s + progress.crossings * length
    if pose.ghost:
        return
    left, right = edges_at(sector, pose.place.along)
    progress.off_track_ticks += not -right <= pose.place.offset <= left
    line = (progress.laps_done + 1) * length
    if progress.distance >= line:
        within_tick = (line - before) / (progress.distance - before)
        lap_ends[progress.laps_done] = (tick + within_tick) / CONTROL_HZ
        progress.laps_done += 1
        pose.ghost = progress.laps_done == len(lap_ends)
