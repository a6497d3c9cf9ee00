"""Finds the reference lap, and the pace that gives each level, from drivers lapping alone."""

import numpy as np

from outbrake.core.errors import OutbrakeError
from outbrake.core.lanes import CPU_LANES
from outbrake.core.records import Flags, Floats
from outbrake.race.session import Preparation, Session
from outbrake.sim.world import World

PACE_EXPONENT = 2.3  # lap time goes roughly as pace to the power of -1 over this
LADDER = 1 - 0.25 * np.linspace(0, 1, CPU_LANES) ** 1.5  # paces; one block of lanes runs them all
LOWER_LADDERS = 3  # for a car so wayward that it crashes on every rung of the first
LEVEL_TOLERANCE = 0.1  # points
REFINEMENTS = 3
HARMLESS_DAMAGE = 1e-3


def calibrate(prepared: Preparation, levels: Floats, *, exact: bool) -> tuple[float, Floats]:
    """The fastest clean flying lap, and a pace for each level. `exact` checks the slowest."""
    for ladder in range(1 + LOWER_LADDERS):
        paces = LADDER * LADDER[-1] ** ladder
        times, clean = _solo_laps(prepared, paces)
        # A rung counts only if the next is clean too, since one clean lap may have been luck.
        sound = clean & np.append(clean[1:], False)
        if sound.any():
            break
    else:
        paces = LADDER
        times, _ = _solo_laps(prepared, paces)
        sound = _finishers(prepared, times)
    best = int(np.nanargmin(np.where(sound, times, np.nan)))
    kept = np.flatnonzero(~np.isnan(times[best:])) + best
    paces, achieved = paces[kept], 100 * times[kept] / times[best]
    for _ in range(REFINEMENTS if exact else 0):
        if np.abs(achieved - levels.max()).min() < LEVEL_TOLERANCE:
            break
        guess = _pace_for(levels.max(), paces, achieved)
        near = np.minimum(guess * np.linspace(0.97, 1.03, CPU_LANES), paces[0])
        more = 100 * _solo_laps(prepared, near)[0] / times[best]
        paces, achieved = np.append(paces, near[more > 0]), np.append(achieved, more[more > 0])
    return float(times[best]), _pace_for(levels, paces, achieved)


def _pace_for(levels: Floats, paces: Floats, achieved: Floats) -> Floats:
    order = np.argsort(achieved, kind="stable")
    within = np.interp(levels, achieved[order], paces[order])
    return np.asarray(within * np.minimum(achieved.max() / levels, 1) ** PACE_EXPONENT)


def _solo_laps(prepared: Preparation, paces: Floats) -> tuple[Floats, Flags]:
    """Each pace's flying lap (NaN if it never ends), and whether its run was clean."""
    laps = 2 if prepared.track.closed else 1
    world = World(prepared.track, [prepared.car], worlds=len(paces), threads=1)
    session = Session(prepared, world, laps)
    session.seats.techniques["pace"][:, 0] = paces
    session.run(2 * laps * prepared.line.lap_time_s / paces.min() + 60)
    times = session.lap_times_s[:, 0, -1]
    on_the_road = session.seats.progress["off_track_ticks"][:, 0] == 0
    return times, on_the_road & (session.seats.progress["damage"][:, 0] < HARMLESS_DAMAGE) & (
        times > 0
    )


def _finishers(prepared: Preparation, times: Floats) -> Flags:
    if np.isnan(times).all():
        slowest = prepared.line.path.track_s_m[np.argmin(prepared.line.speed_mps[1:])]
        raise OutbrakeError(
            f"{prepared.track.name}: the {prepared.car.name} cannot get round. The road is too "
            f"tight, steep or slippery for it, most of all at {slowest:.0f} m. Choose another car."
        )
    return ~np.isnan(times)
