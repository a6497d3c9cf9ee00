"""The level straights before a stage's start and after its finish."""

import numpy as np

from outbrake.core.records import Array, Floats
from outbrake.track.road import SIDES
from outbrake.track.sector import NO_SECTOR, Gate, Sector

# In road widths.
LEAD_IN = 64.0  # holds 40 cars in single file on a road two cars wide
RUN_OUT = 48.0
SECTOR_LENGTH = 2.0  # the first of them levels out from the stage's own slope


def add_aprons(main: Array[Sector], width_m: float) -> list[Array[Sector]]:
    """The lead-in and the run-out, numbered on from the main route and linked with it."""
    before = np.arange(-LEAD_IN, SECTOR_LENGTH / 2, SECTOR_LENGTH) * width_m
    after = np.arange(0.0, RUN_OUT + SECTOR_LENGTH / 2, SECTOR_LENGTH) * width_m
    lead_in = _apron(main[:1], _extended(main["entry"][:1], before), 1, len(main))
    run_out = _apron(main[-1:], _extended(main["exit"][-1:], after), 2, len(main) + len(lead_in))
    lead_in["previous"][0] = run_out["next"][-1] = NO_SECTOR
    main["previous"][0], lead_in["next"][-1] = len(main) + len(lead_in) - 1, 0
    main["next"][-1], run_out["previous"][0] = len(main) + len(lead_in), len(main) - 1
    return [lead_in, run_out]


def _extended(end: Array[Gate], distances: Floats) -> Array[Gate]:
    gates = np.repeat(np.asarray(end), len(distances))
    gates["x"] += distances * gates["across_y"]
    gates["y"] -= distances * gates["across_x"]
    gates["s"] += distances
    for side in SIDES:
        gates[f"slope_x_{side}"][distances != 0] = gates[f"slope_y_{side}"][distances != 0] = 0.0
    return gates


def _apron(like: Array[Sector], gates: Array[Gate], route: int, first: int) -> Array[Sector]:
    sectors = np.repeat(np.asarray(like), len(gates) - 1)
    numbers = first + np.arange(len(sectors))
    sectors["entry"], sectors["exit"] = gates[:-1], gates[1:]
    sectors["previous"], sectors["next"], sectors["route"] = numbers - 1, numbers + 1, route
    sectors["corner"], sectors["corner_type"], sectors["hairpin"] = -1, 0, False
    for side in SIDES:
        sectors[side]["kerb_width"] = 0.0
    return sectors
