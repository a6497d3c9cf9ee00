"""Solves an objective between the true edges, of which each solve sees only a linear model.

A rough solve finds where the line goes. If that is far from the rails' reference, it becomes the
next reference: the normals of a racing line cross far less than those of a centre line. Solves from
a warm start then finish the line, each with the edges measured again from the one before.
"""

from collections.abc import Callable

from outbrake.core.errors import OutbrakeError
from outbrake.line.edges import Edges
from outbrake.line.interior_point import Effort, Iterate, minimise
from outbrake.line.objective import Objective
from outbrake.line.rails import Rails
from outbrake.line.spline import Spline

GUESS = Effort(first_gap=1e-1, last_gap=1e-2, max_steps=12)
ROUGH = Effort(first_gap=1e-1, last_gap=2e-4)
FINE = [Effort(first_gap=1e-3, last_gap=1e-6)] + [Effort(first_gap=1e-5, last_gap=1e-6)] * 7
MAX_REFERENCES = 5
MAX_DISTORTION = 0.45  # rad of heading, or log of stretch, between a line and its reference
EDGE_TOLERANCE = 0.002  # car widths past its margin at which a line is finished


def roughed_out(objective: Objective) -> Spline:
    """A quick first guess, which may be off the road here and there."""
    return solved(objective, Iterate(objective.start), GUESS)[1]


def fitted(objective_on: Callable[[Rails], Objective], edges: Edges, curve: Spline) -> Spline:
    """The best line near `curve`. It is on the road unless the car does not fit through."""
    for _ in range(MAX_REFERENCES):
        objective = objective_on(Rails(edges, curve))
        iterate, curve = solved(objective, Iterate(objective.start), ROUGH)
        if objective.rails.distortion(objective.offsets(iterate.x)) < MAX_DISTORTION:
            break
    for count, effort in enumerate(FINE):
        iterate, curve = solved(objective, iterate, effort)
        room = edges.room(curve)
        overshoot_m = room.margin_m - room.clear_m
        if overshoot_m.max() < EDGE_TOLERANCE * edges.envelope.width_m:
            break
        if count > 0:  # two corners of an edge that share a check would take turns to stick out
            objective.rails.keep_back(overshoot_m.clip(0.0))
    return curve


def require_clear(edges: Edges, curve: Spline) -> Spline:
    if (place_m := edges.blocked_at_m(curve)) is not None:
        raise OutbrakeError(
            f"{edges.track.name}: no smooth line keeps a car {edges.envelope.width_m:.2f} m wide "
            f"on the road at {place_m:.0f} m. Widen the road there or choose a narrower car."
        )
    return curve


def solved(objective: Objective, start: Iterate, effort: Effort) -> tuple[Iterate, Spline]:
    objective.renew(start.x)
    iterate = minimise(objective, start, effort)
    return iterate, objective.rails.spline(objective.offsets(iterate.x))
