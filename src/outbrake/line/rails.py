"""Rails: a reference spline whose control points may slide sideways. A line is their offsets."""

from dataclasses import dataclass

import numpy as np

from outbrake.core.records import Floats
from outbrake.line.edges import Edges
from outbrake.line.path import scale_of
from outbrake.line.spline import Points, Spline, curvature_of, padded, spline_near, weights

# Knots are spaced as the square root of the radius, which is about evenly in time.
SHORTEST_SPAN_M, LONGEST_SPAN_M = 1.5, 5.0  # at full scale
SPAN_PER_ROOT_RADIUS = 0.3  # m / sqrt(m)
SPAN_GROWTH = 0.02  # by which a span may be longer than its neighbour
SPAN_BLUR = 16  # spans to each side over which their lengths are averaged
MIN_SPANS = 16
SAMPLES_PER_SPAN = 4
CENTRE_STEP_M = 2.0
SMOOTHING_ROUNDS = 2
END_BLEND_KNOTS = 8  # over which a stage's rails turn to lie along its start and finish lines
INWARD_SHARE = 0.6  # of the reference's radius that a line may move towards its centre
NUDGE = 1e-7  # of an unknown, for finite differences


@dataclass(frozen=True, eq=False)
class Shape:
    """Geometry at the knots, as [variant, knot].

    Variant 0 is the line itself. In variants 1 to 3 one of the knot's three offsets is nudged.
    """

    velocity: Points  # per unit of the spline's parameter
    rate_m: Floats  # its size: the length of a span there
    tangent: Points  # its direction
    curvature: Floats


class Rails:
    """Offsets are in metres at full scale, so they are of order one on any track."""

    def __init__(self, edges: Edges, curve: Spline) -> None:
        self.edges = edges
        self.scale = scale_of(edges.track, edges.envelope)
        self.reference = spline_near(curve(_knots_along(curve, self.scale)), curve.closed)
        self.slide = self.scale * self._directions()  # metres moved per unit of offset
        self.spans, self.knots = self.reference.windows(4), self.reference.windows(3)
        controls = self.reference.controls[self.knots]
        self._legs = np.diff(controls, axis=0)
        behind, here, ahead = NUDGE * self.slide[self.knots]
        still = np.zeros_like(here)
        self._velocity_nudges = np.stack([still, -behind / 2, still, ahead / 2])
        self._acceleration_nudges = np.stack([still, behind, -2 * here, ahead])
        resting = self.shape(np.zeros(len(self.slide)))
        self._velocity, curvature = resting.velocity[0], resting.curvature[0] * self.scale
        inward = np.maximum(np.stack([curvature, -curvature]), 1e-6)
        self._travel = INWARD_SHARE / np.maximum(inward[:, None, :-1], inward[:, None, 1:])
        self._kept_back_m = np.zeros(1)

    def _directions(self) -> Points:
        around = padded(self.reference.controls, self.reference.closed)
        directions: Points = 1j * (around[2:] - around[:-2])
        directions /= np.abs(directions)
        if not self.reference.closed:
            main = self.edges.track.main
            blend = np.clip(1 - (np.arange(len(directions)) - 2) / END_BLEND_KNOTS, 0.0, 1.0)
            for gate, share in (main[0].entry, blend), (main[-1].exit, blend[::-1]):
                directions += share * (complex(gate.across_x, gate.across_y) - directions)
        return directions / np.abs(directions)

    def spline(self, offsets: Floats) -> Spline:
        return Spline(self.reference.controls + offsets * self.slide, self.reference.closed)

    def shape(self, offsets: Floats) -> Shape:
        into, out_of = self._legs + np.diff((offsets * self.slide)[self.knots], axis=0)
        velocity = (into + out_of) / 2 + self._velocity_nudges
        acceleration = out_of - into + self._acceleration_nudges
        rate_m = np.sqrt(velocity.real**2 + velocity.imag**2)
        return Shape(
            velocity, rate_m, velocity * (1 / rate_m), curvature_of(velocity, acceleration)
        )

    def by_control(self, at_knots: Points) -> Points:
        """Values at the knots, each moved to the control point that is nearest to it."""
        return np.roll(at_knots[:-1], 1) if self.reference.closed else padded(at_knots, False)

    def distortion(self, offsets: Floats) -> float:
        """The most that a line is turned (rad) or stretched (log) from the reference."""
        return float(np.abs(np.log(self.shape(offsets).velocity[0] / self._velocity)).max())

    def keep_back(self, more_m: Floats) -> None:
        """Stay further from the edges from now on, at each of the checks in a `Room`."""
        self._kept_back_m = self._kept_back_m + more_m

    def bounds(self, offsets: Floats) -> tuple[Floats, Floats]:
        """The edges near a line: weights [kind, entry, span] of offsets, and their largest sums."""
        room = self.edges.room(self.spline(offsets))
        side = np.array([1.0, -1.0])[:, None, None, None]
        jacobian = side * np.moveaxis(weights(room.t), 0, 2)
        moved = np.einsum("ckes,es->cks", jacobian, offsets[self.spans])
        free_m = room.clear_m - room.margin_m - self._kept_back_m
        most = np.minimum(moved + free_m / self.scale, self._travel)
        return jacobian.reshape(-1, *self.spans.shape), most.reshape(-1, self.reference.spans)


def smoothed_centre(edges: Edges) -> Spline:
    """A first reference: the middle of the usable road, without its noise."""
    closed, scale = edges.track.closed, scale_of(edges.track, edges.envelope)
    middle = (edges.left + edges.right) / 2
    arc = np.append(0.0, np.abs(np.diff(middle)).cumsum())
    spans = max(MIN_SPANS, round(arc[-1] / (CENTRE_STEP_M * scale)))
    points = np.interp(np.linspace(0.0, arc[-1], spans + 1), arc, middle)
    points = points[:-1] if closed else points
    for _ in range(SMOOTHING_ROUNDS):
        around = padded(points, closed)
        points = (around[:-2] + 2 * points + around[2:]) / 4
    return spline_near(points, closed)


def _knots_along(curve: Spline, scale: float) -> Floats:
    """Parameters of `curve` for new knots, close together where it bends."""
    t = np.arange(curve.spans * SAMPLES_PER_SPAN + 1) / SAMPLES_PER_SPAN
    velocity = curve(t, 1)
    rate = np.abs(velocity) / scale
    arc = np.append(0.0, (rate[1:] + rate[:-1]).cumsum()) / (2 * SAMPLES_PER_SPAN)
    curvature = np.abs(curvature_of(velocity, curve(t, 2))) * scale
    wanted = SPAN_PER_ROOT_RADIUS / np.sqrt(curvature + 1e-9)
    span_m = _grown_gently(wanted.clip(SHORTEST_SPAN_M, LONGEST_SPAN_M), arc, curve.closed)
    count = np.append(0.0, (2 * np.diff(arc) / (span_m[1:] + span_m[:-1])).cumsum())
    spans = max(MIN_SPANS, round(count[-1]))
    lengths = np.diff(np.interp(np.linspace(0.0, count[-1], spans + 1), count, arc))
    # Uneven spacing would make the curvature bulge between knots, where no limit sees it.
    window = np.hanning(2 * SPAN_BLUR + 1) ** 2
    around = np.pad(lengths, SPAN_BLUR, mode="wrap" if curve.closed else "symmetric")
    positions = np.append(0.0, np.convolve(around, window, mode="valid").cumsum())
    knots: Floats = np.interp(positions * (arc[-1] / positions[-1]), arc, t)
    return knots[:-1] if curve.closed else knots


def _grown_gently(span_m: Floats, arc: Floats, closed: bool) -> Floats:
    """The longest spans within `span_m` that grow by at most SPAN_GROWTH per metre."""
    ramp = SPAN_GROWTH * arc
    if closed:  # the start line feels the short spans on both sides of it
        at_line = (span_m + np.minimum(ramp, ramp[-1] - ramp)).min()
        span_m = np.concatenate([[at_line], span_m[1:-1], [at_line]])
    forward = np.minimum.accumulate(span_m - ramp) + ramp
    result: Floats = np.minimum.accumulate((forward + ramp)[::-1])[::-1] - ramp
    return result
