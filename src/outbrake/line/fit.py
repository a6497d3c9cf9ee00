"""Solves an objective between the true edges, of which each solve sees only a linear model."""

from outbrake.line.interior_point import LOG, Iterate, minimise
from outbrake.line.objective import Objective
from outbrake.line.spline import Spline

GAPS = [(1e-1, 1e-4), (1e-3, 1e-6), (1e-5, 1e-6), (1e-5, 1e-6), (1e-5, 1e-6), (1e-5, 1e-6)]
TOLERANCE = 0.002


def roughed_out(objective: Objective) -> Spline:
    rails, x = objective.rails, objective.start
    objective.renew(x, rails.bounds(objective.offsets(x), rails.edges.room(rails.reference)))
    return rails.spline(objective.offsets(minimise(objective, Iterate(x), 1e-1, 1e-3).x))


def fitted(objective: Objective) -> Spline:
    rails, iterate = objective.rails, Iterate(objective.start)
    room = rails.edges.room(rails.reference)
    for count, gaps in enumerate(GAPS):
        objective.renew(iterate.x, rails.bounds(objective.offsets(iterate.x), room))
        iterate = minimise(objective, iterate, *gaps)
        curve = rails.spline(objective.offsets(iterate.x))
        room = rails.edges.room(curve)
        LOG.append(f"{(room.margin_m - room.clear_m).max() * 1000:.0f}mm")
        if (
            count
            and (room.margin_m - room.clear_m).max() < TOLERANCE * rails.edges.envelope.width_m
        ):
            break
    return curve
