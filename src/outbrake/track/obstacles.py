"""Places obstacles, and tells each sector which of them a car in it could touch."""

import numpy as np
import shapely

from outbrake.core.records import Array, new_records
from outbrake.track.curves import rows_at
from outbrake.track.model import points_across
from outbrake.track.outline import Outline
from outbrake.track.road import Road
from outbrake.track.sector import Obstacle, Sector
from outbrake.track.verges import require_on_track

# In road widths.
CAR_REACH = 1.5  # from its centre to a corner, for the longest car that could drive the road
SAME_ROAD = 10.0  # further along the track than this, an obstacle is on a crossover's other road


def place_obstacles(outline: Outline, road: Road, sectors: Array[Sector]) -> Array[Obstacle]:
    posts = sorted(outline.obstacles, key=lambda post: post.at_m)
    obstacles = new_records(Obstacle, len(posts))
    if not posts:
        return obstacles
    require_on_track(outline, road, "an obstacle's at_m", posts[-1].at_m)
    s, offset, radius = np.array([(post.at_m, post.offset_m, post.radius_m) for post in posts]).T
    index = road.index_at(s)
    xy = rows_at(road.centre, index) + offset[:, None] * rows_at(road.across, index)
    obstacles["x"], obstacles["y"] = xy.T
    obstacles["s"], obstacles["offset"], obstacles["radius"] = s, offset, radius
    _list_in_sectors(obstacles, road, sectors)
    return obstacles


def _list_in_sectors(obstacles: Array[Obstacle], road: Road, sectors: Array[Sector]) -> None:
    entry, exit = sectors["entry"], sectors["exit"]
    corners = [
        points_across(entry, entry["wall_left"]),
        points_across(entry, -entry["wall_right"]),
        points_across(exit, -exit["wall_right"]),
        points_across(exit, exit["wall_left"]),
    ]
    tree = shapely.STRtree(shapely.polygons(np.stack(corners, axis=1)))
    reach = obstacles["radius"] + CAR_REACH * road.width_m
    centres = shapely.points(obstacles["x"], obstacles["y"])
    obstacle, sector = tree.query(centres, predicate="dwithin", distance=reach)
    apart = np.abs(obstacles["s"][obstacle] - entry["s"][sector])
    apart = np.minimum(apart, road.length_m - apart) if road.closed else apart
    near = apart < reach[obstacle] + SAME_ROAD * road.width_m
    first, stop = np.full(len(sectors), len(obstacles)), np.zeros(len(sectors), int)
    np.minimum.at(first, sector[near], obstacle[near])
    np.maximum.at(stop, sector[near], obstacle[near] + 1)
    sectors["first_obstacle"] = np.minimum(first, stop)
    sectors["obstacle_count"] = stop - sectors["first_obstacle"]
