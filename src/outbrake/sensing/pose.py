"""A car as anyone can see it from outside, and the order of a world's cars along the track."""

from outbrake.core.kernels import kernel, single
from outbrake.core.records import Array, Double
from outbrake.track.sector import Place


class Pose:
    x: Double  # m; the centre of the body
    y: Double
    place: Place
    forward_x: float  # unit vector of the heading
    forward_y: float
    velocity_x: float  # m/s, seen from above
    velocity_y: float
    half_length: float  # m
    half_width: float
    block: int  # where whoever moves the car keeps the rest of it
    lane: int
    ghost: bool  # out of the race: other cars neither see nor touch it


@kernel
def sort_along_track(order: Array[int], poses: Array[Pose]) -> None:
    """Keep `order` listing the cars by rising `s`. It changes little, so this is one quick pass."""
    for rank in range(1, len(order)):
        car = order[rank]
        slot = rank
        while slot > 0 and poses[order[slot - 1]].place.s > poses[car].place.s:
            order[slot] = order[slot - 1]
            slot -= 1
        order[slot] = car


@kernel
def gap_ahead(behind: Pose, ahead: Pose, lap_length: float) -> float:
    """Metres forwards along the track from one car to another. A stage's lap is infinite."""
    gap = single(ahead.place.s - behind.place.s)
    return gap if gap >= 0.0 else gap + lap_length


@kernel
def wrapped(rank: int, count: int) -> int:
    """`rank % count` without a division, for a rank less than one turn out of range."""
    if rank < 0:
        return rank + count
    return rank if rank < count else rank - count


@kernel
def reach_along(pose: Pose, x: float, y: float) -> float:
    """Metres that the body reaches from its centre along a unit vector."""
    ahead = x * pose.forward_x + y * pose.forward_y
    aside = y * pose.forward_x - x * pose.forward_y
    return pose.half_length * abs(ahead) + pose.half_width * abs(aside)
