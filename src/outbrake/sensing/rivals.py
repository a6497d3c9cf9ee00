"""A driver's own position, and the rivals in view."""

from outbrake.core.kernels import kernel, single
from outbrake.core.maths import lerp, lesser
from outbrake.core.records import Array
from outbrake.core.signals import RIVALS_AHEAD, RIVALS_BEHIND, Rival, Senses
from outbrake.sensing.pose import Pose, gap_ahead, reach_along, wrapped
from outbrake.track.sector import Sector

SIGHT_AHEAD = single(70.0)  # car lengths
SIGHT_BEHIND = single(25.0)


@kernel
def see_own_place(pose: Pose, senses: Senses) -> None:
    senses.x, senses.y = pose.x, pose.y
    senses.forward_x, senses.forward_y = pose.forward_x, pose.forward_y
    senses.s, senses.offset = pose.place.s, pose.place.offset


@kernel
def see_rivals(
    poses: Array[Pose],
    order: Array[int],
    rank: int,
    sectors: Array[Sector],
    lap_length: float,
    senses: Senses,
) -> None:
    """Fill in the nearest cars ahead of and behind the car at `rank` in `order`."""
    own = poses[order[rank]]
    seen = 0
    for direction in (1, -1):
        sight = 2.0 * own.half_length * (SIGHT_AHEAD if direction > 0 else SIGHT_BEHIND)
        sight = lesser(sight, 0.5 * lap_length)
        most = seen + (RIVALS_AHEAD if direction > 0 else RIVALS_BEHIND)
        for places in range(1, 1 if own.ghost else len(order)):
            car = order[wrapped(rank + direction * places, len(order))]
            other = poses[car]
            behind, ahead = (own, other) if direction > 0 else (other, own)
            gap = gap_ahead(behind, ahead, lap_length)
            if gap >= sight or seen == most:
                break
            if not other.ghost:
                rival = senses.rivals[seen]
                rival.car, rival.gap = car, gap * single(direction)
                _describe(rival, other, own, sectors[other.place.sector])
                seen += 1
    senses.rival_count = seen


@kernel
def _describe(rival: Rival, pose: Pose, own: Pose, sector: Sector) -> None:
    across_x = lerp(sector.entry.across_x, sector.exit.across_x, pose.place.along)
    across_y = lerp(sector.entry.across_y, sector.exit.across_y, pose.place.along)
    rival.offset = pose.place.offset
    rival.speed = pose.velocity_x * across_y - pose.velocity_y * across_x
    rival.drift = pose.velocity_x * across_x + pose.velocity_y * across_y
    rival.half_length = reach_along(pose, across_y, -across_x)
    rival.half_width = reach_along(pose, across_x, across_y)
    away_x, away_y = single(pose.x - own.x), single(pose.y - own.y)
    rival.ahead = away_x * own.forward_x + away_y * own.forward_y
    rival.aside = away_y * own.forward_x - away_x * own.forward_y
