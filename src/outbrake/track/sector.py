"""The track as kernels see it: convex sectors that share their gates, and what lies in them."""

import enum

from outbrake.core.records import Double

NO_SECTOR = -1


class CornerType(enum.IntEnum):
    STRAIGHT = 0
    KINK = 1
    FAST = 2
    MEDIUM = 3
    SLOW = 4
    HAIRPIN = 5
    CHICANE = 6
    ESSES = 7
    TIGHTENING = 8
    OPENING = 9


class Gate:
    """A straight cut across the track. Distances along it are positive on both sides."""

    x: Double  # m, on the centre line
    y: Double
    s: Double  # m from the start line, measured on the main route
    z: float  # m
    across_x: float  # unit vector to the left
    across_y: float
    edge_left: float  # m from the centre line to the edge of the road
    edge_right: float
    wall_left: float  # m from the centre line to the wall; at least the edge
    wall_right: float
    slope_x_left: float  # gradient of the road's height (dz/dx, dz/dy) at each edge
    slope_y_left: float
    slope_x_right: float
    slope_y_right: float


class Ground:
    """What a tyre rolls on."""

    surface: int  # index into `Track.surfaces`
    grip: float  # 1 is dry racing asphalt
    loose: float  # 0 is sealed, 1 is gravel or snow, where the tyre's tread counts
    rolling_resistance: float  # force per unit load, on top of the tyre's own
    bumps: float  # m, typical height


class Side:
    """Outwards from one edge of the road: a kerb, run-off, then a wall or another route."""

    kerb_width: float  # m; 0 for none
    kerb: Ground
    runoff: Ground
    beyond: int  # the sector that lies where the wall would be, or NO_SECTOR for a wall


class Sector:
    """A convex piece of track, wall to wall, between two gates."""

    entry: Gate
    exit: Gate
    previous: int  # NO_SECTOR at the far ends of a stage
    next: int
    route: int  # index into `Track.routes`; 0 is the main route
    road: Ground
    left: Side
    right: Side
    first_obstacle: int  # the obstacles that a car centred in this sector could touch
    obstacle_count: int
    corner: int  # index into `Track.corners`, or -1
    corner_type: int  # a CornerType
    hairpin: bool
    split: int  # timing split, from 0
    speed_limit: float  # m/s; infinite outside the pit lane


class Obstacle:
    """A fixed, solid disc. Obstacles are sorted by `s`."""

    x: Double
    y: Double
    s: Double
    offset: float  # m to the left of the centre line
    radius: float  # m


class Place:
    """Where a point is on the track."""

    s: Double  # m from the start line, within one lap
    sector: int
    along: float  # 0 at the sector's entry gate, 1 at its exit gate
    offset: float  # m to the left of the centre line of the sector's route
