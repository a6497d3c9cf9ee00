"""Kernels that follow a point from sector to sector and say what is under it."""

from outbrake.core.kernels import kernel, single
from outbrake.core.maths import clamp, greater, lerp
from outbrake.core.records import Array
from outbrake.track.sector import NO_SECTOR, Gate, Ground, Place, Sector

MAX_GATES_CROSSED = 256  # per call; ends the walk for a point where extended gates meet


@kernel
def distance_past(gate: Gate, x: float, y: float) -> float:
    return single(x - gate.x) * gate.across_y - single(y - gate.y) * gate.across_x


@kernel
def follow_route(sectors: Array[Sector], index: int, x: float, y: float) -> int:
    """Walk from sector `index` along its route to the one whose gates enclose the point."""
    for _ in range(MAX_GATES_CROSSED):
        sector = sectors[index]
        if distance_past(sector.exit, x, y) >= 0.0:
            neighbour = sector.next
        elif distance_past(sector.entry, x, y) < 0.0:
            neighbour = sector.previous
        else:
            break
        if neighbour == NO_SECTOR:
            break
        index = neighbour
    return index


@kernel
def locate(place: Place, sectors: Array[Sector], x: float, y: float) -> None:
    """Move `place` to the point (x, y), starting from the sector that it was in."""
    index = place.sector
    for _ in range(2):  # once more after crossing into a route that lies alongside
        index = follow_route(sectors, index, x, y)
        sector = sectors[index]
        entry, exit = sector.entry, sector.exit
        along, offset = position_in(sector, x, y)
        place.sector = index
        place.along = along
        place.offset = offset
        place.s = entry.s + (exit.s - entry.s) * along
        if offset > lerp(entry.wall_left, exit.wall_left, along):
            index = sector.left.beyond
        elif -offset > lerp(entry.wall_right, exit.wall_right, along):
            index = sector.right.beyond
        else:
            break
        if index == NO_SECTOR:
            break


@kernel
def position_in(sector: Sector, x: float, y: float) -> tuple[float, float]:
    """A point's `along` and `offset`, on the blend of the two gates that passes through it."""
    entry, exit = sector.entry, sector.exit
    past_entry = distance_past(entry, x, y)
    along = clamp(past_entry / greater(past_entry - distance_past(exit, x, y), 1e-9), 0.0, 1.0)
    across_x = lerp(entry.across_x, exit.across_x, along)
    across_y = lerp(entry.across_y, exit.across_y, along)
    away_x = lerp(single(x - entry.x), single(x - exit.x), along)
    away_y = lerp(single(y - entry.y), single(y - exit.y), along)
    length_squared = across_x * across_x + across_y * across_y
    return along, (away_x * across_x + away_y * across_y) / length_squared


@kernel
def edges_at(sector: Sector, along: float) -> tuple[float, float]:
    """Distances from the centre line to the left and the right edge."""
    entry, exit = sector.entry, sector.exit
    return (
        lerp(entry.edge_left, exit.edge_left, along),
        lerp(entry.edge_right, exit.edge_right, along),
    )


@kernel
def ground_at(sector: Sector, along: float, offset: float) -> Ground:
    left, right = edges_at(sector, along)
    side = sector.left if offset > 0.0 else sector.right
    outside = greater(offset - left, -offset - right)
    if outside <= 0.0:
        return sector.road
    return side.kerb if outside <= side.kerb_width else side.runoff


@kernel
def grip_on(ground: Ground, loose_grip: float, bump_sensitivity: float) -> float:
    """A car's grip on `ground` as a fraction of its grip on smooth racing asphalt."""
    tread = lerp(1.0, loose_grip, ground.loose)
    return ground.grip * tread / (1.0 + bump_sensitivity * ground.bumps)


@kernel
def slope_at(sector: Sector, along: float, offset: float) -> tuple[float, float]:
    """The gradient of the ground's height, (dz/dx, dz/dy). It is continuous across gates."""
    entry, exit = sector.entry, sector.exit
    left, right = edges_at(sector, along)
    leftness = clamp((offset + right) / greater(left + right, 1e-6), 0.0, 1.0)
    return (
        lerp(
            lerp(entry.slope_x_right, exit.slope_x_right, along),
            lerp(entry.slope_x_left, exit.slope_x_left, along),
            leftness,
        ),
        lerp(
            lerp(entry.slope_y_right, exit.slope_y_right, along),
            lerp(entry.slope_y_left, exit.slope_y_left, along),
            leftness,
        ),
    )
