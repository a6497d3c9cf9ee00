"""The surface of the road, and the kerbs, run-off and walls beside it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from outbrake.core.records import Array, Floats, Integers, new_records
from outbrake.track.corners import FAST_LINE_RADIUS, SLOW_LINE_RADIUS, line_radius
from outbrake.track.curves import distances_along, moving_average, tapered
from outbrake.track.model import Corner
from outbrake.track.outline import Outline, Stretch, Verge
from outbrake.track.points import refuse
from outbrake.track.road import SIDES, Road
from outbrake.track.sector import CornerType, Ground
from outbrake.track.spans import sectors_between
from outbrake.track.surfaces import SURFACES

# In road widths.
RUNOFF = 1.0
FAST_RUNOFF = 2.0  # outside fast corners
TRAP_RUNOFF = 1.6  # outside the others
MAX_RUNOFF = 5.0
KERB_WIDTH = 0.11
MIN_KERB_WIDTH = 0.02
EXIT_LENGTH = 3.0  # past the end of a corner, over which its kerb and run-off carry on
WALL_ROUNDING = 0.75

WALL_TAPER = 0.25  # m across per m along; a car that brushes the wall glances off
TRAP_LINE_RADIUS = (SLOW_LINE_RADIUS + FAST_LINE_RADIUS) / 2  # slower corners get a sand trap


@dataclass(frozen=True, eq=False)
class VergePlan:
    """What is wanted on one side of each sector, if there is room."""

    kerb_m: Floats
    runoff_m: Floats
    surface: Integers


class Dressing:
    """Each sector's surface and verges: generated, then overridden by the outline's stretches."""

    def __init__(self, outline: Outline, road: Road, corners: tuple[Corner, ...]) -> None:
        self.outline, self.road = outline, road
        self.surfaces = {**SURFACES, **outline.surfaces}
        count = len(road.s) - 1
        self.surface, self.bumps_m = np.full(count, self.number("asphalt")), np.full(count, np.nan)
        self.verges = {
            side: VergePlan(
                np.zeros(count),
                np.full(count, RUNOFF * road.width_m),
                np.full(count, self.number("grass")),
            )
            for side in SIDES
        }
        stretches = [(stretch, self._sectors_of(stretch)) for stretch in outline.stretches]
        for stretch, sectors in stretches:
            self._pave(stretch, sectors)
        sealed = self.grounds(self.surface)["loose"] < 0.5
        for corner in corners:
            self._dress_corner(corner, sealed)
        for stretch, sectors in stretches:
            for side, own in (("left", stretch.left), ("right", stretch.right)):
                for verge in filter(None, (stretch.verges, own)):
                    self._override(self.verges[side], verge, sectors)

    def number(self, surface: str) -> int:
        if surface not in self.surfaces:
            known = ", ".join(self.surfaces)
            refuse(self.outline, f"surface {surface!r} is not known. Define it, or use {known}.")
        return list(self.surfaces).index(surface)

    def grounds(self, numbers: Integers) -> Array[Ground]:
        table = new_records(Ground, len(self.surfaces))
        for number, one in enumerate(self.surfaces.values()):
            table[number] = (number, one.grip, one.loose, one.rolling_resistance, one.bumps_m)
        return np.take(np.asarray(table), numbers)

    def road_grounds(self) -> Array[Ground]:
        grounds = self.grounds(self.surface)
        grounds["bumps"] = np.where(np.isnan(self.bumps_m), grounds["bumps"], self.bumps_m)
        return grounds

    def _sectors_of(self, stretch: Stretch) -> Integers:
        length = self.road.length_m
        end = length if stretch.to_m is None else min(stretch.to_m, length)
        require_on_track(self.outline, self.road, "a stretch's from_m", stretch.from_m)
        if end < stretch.from_m and not self.road.closed:
            refuse(self.outline, f"the stretch from {stretch.from_m:g} m ends before it begins.")
        return sectors_between(self.road, stretch.from_m, end)

    def _pave(self, stretch: Stretch, sectors: Integers) -> None:
        if stretch.surface is not None:
            self.surface[sectors] = self.number(stretch.surface)
        if stretch.bumps_m is not None:
            self.bumps_m[sectors] = stretch.bumps_m

    def _override(self, plan: VergePlan, verge: Verge, sectors: Integers) -> None:
        if verge.kerb_m is not None:
            plan.kerb_m[sectors] = verge.kerb_m
        if verge.runoff_m is not None:
            plan.runoff_m[sectors] = min(verge.runoff_m, MAX_RUNOFF * self.road.width_m)
        if verge.surface is not None:
            plan.surface[sectors] = self.number(verge.surface)

    def _dress_corner(self, corner: Corner, sealed: NDArray[np.bool_]) -> None:
        width, lap = self.road.width_m, self.road.length_m

        def between(start_m: float, end_m: float) -> Integers:
            sectors = sectors_between(self.road, start_m, end_m)
            return sectors[sealed[sectors]]  # a gravel road has no kerbs or traps

        inside = self.verges[corner.direction]
        outside = self.verges["right" if corner.direction == "left" else "left"]
        start = corner.start_m
        apex, end = (mark + lap * (mark < start) for mark in (corner.apex_m, corner.end_m))
        apex_kerb = between(
            start + (apex - start) / 4 - width / 2, end - (end - apex) / 4 + width / 2
        )
        inside.kerb_m[apex_kerb] = KERB_WIDTH * width
        if corner.type == CornerType.KINK:
            return
        run_out = end + EXIT_LENGTH * width
        outside.kerb_m[between(end - (end - apex) / 3, run_out)] = KERB_WIDTH * width
        around = between(start, run_out)
        if line_radius(corner.radius_m / width, corner.angle_deg) < TRAP_LINE_RADIUS:
            outside.runoff_m[around] = TRAP_RUNOFF * width
            outside.surface[between(start, end + width)] = self.number("sand")
        else:
            outside.runoff_m[around] = FAST_RUNOFF * width


def require_on_track(outline: Outline, road: Road, what: str, distance_m: float) -> None:
    if not 0 <= distance_m <= road.length_m:
        problem = f"{what} is {distance_m:g}, but the track is {road.length_m:.1f} m long."
        refuse(outline, f"{problem} Give a distance along it.")


def fitted_runoff(road: Road, side: str, wanted_m: Floats, room_m: Floats) -> Floats:
    """Run-off at each gate: what its sectors want, narrowing gently to fit the room."""
    ends = wanted_m[[-1, 0]] if road.closed else wanted_m[[0, -1]]
    limit = np.minimum(np.insert(wanted_m, 0, ends[0]), np.append(wanted_m, ends[1]))
    s = distances_along(road.edge_points(side)) + 1e-6 * road.s  # rising even round a sharp apex
    limit = tapered(s, np.minimum(limit, room_m), WALL_TAPER, road.closed)
    # Widen each narrows before averaging, so that the rounded wall still clears it.
    reach, period = WALL_ROUNDING * road.width_m, s[-1] if road.closed else None
    widened = np.min(
        [np.interp(s + step, s, limit, period=period) for step in (-reach, 0, reach)], 0
    )
    return np.minimum(moving_average(s, widened, reach, road.closed), limit).clip(0.0)


def fitted_kerbs(road: Road, wanted_m: Floats, runoff_m: Floats) -> Floats:
    width = np.minimum(wanted_m, np.minimum(runoff_m[:-1], runoff_m[1:]))
    return np.where(width < np.minimum(wanted_m, MIN_KERB_WIDTH * road.width_m), 0.0, width)
