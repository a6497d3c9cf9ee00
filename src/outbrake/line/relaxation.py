"""A chain of spring hinges that relaxes into a racing line.

Each node slides along its own rung across the road. A hinge bent by an angle a, between links of
mean length l, stores the energy a² / 2l, so the chain comes to rest near the least curved line.
The nodes have momentum and friction, and stop dead at the edges.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from outbrake.core.records import Floats
from outbrake.line.edges import Edges
from outbrake.line.following import Lap, through
from outbrake.line.path import scale_of
from outbrake.line.spline import Points, Spline

LINK_M = 6.0  # at full scale; halving it takes four times as many steps to settle
FEWEST_LINKS = 24
STEPS = 4000
FRICTION_STEPS = 3.0  # friction is this over the step's number: short waves settle before long
MASS = 4.0  # times the stiffness that `_springs` gives; with less, a zigzag would grow
SNAPSHOTS = 48  # ever further apart, as the chain slows down
LEEWAY = 0.5  # car widths by which the smooth line through the nodes may cut an edge, at first


@dataclass(frozen=True, eq=False)
class Chain:
    step: int
    nodes: Points  # x + iy; a loop does not repeat its first
    s_m: Floats  # along the track
    energy: float  # the integral of curvature squared, in 1/m


def relaxed(edges: Edges) -> Spline:
    (chain,) = deque(relaxing(edges), maxlen=1)
    return through(edges, [Lap(chain.nodes, chain.s_m)], LEEWAY * edges.envelope.width_m)


def relaxing(edges: Edges) -> Iterator[Chain]:
    """The chain from time to time, from its start in the middle of the road until it is at rest."""
    track = edges.track
    links = max(FEWEST_LINKS, round(track.length_m / (LINK_M * scale_of(track, edges.envelope))))
    s_m = np.linspace(0.0, track.length_m, links + 1)[: links + (not track.closed)]
    left, right = np.interp(s_m, edges.s, edges.left), np.interp(s_m, edges.s, edges.right)
    middle, rung = (left + right) / 2, (left - right) / np.abs(left - right)
    free_m = ((np.abs(left - right) - edges.envelope.width_m) / 2 - edges.margin_m).clip(0.0)
    shown = {0, *np.geomspace(4, STEPS, SNAPSHOTS - 1).round().tolist()}
    offset, velocity = np.zeros((2, len(s_m)))
    for step in range(STEPS + 1):
        velocity *= step / (step + FRICTION_STEPS)
        nodes = middle + rung * (offset + velocity).clip(-free_m, free_m)
        force, stiffness, energy = _springs(nodes, track.closed)
        if step in shown:
            yield Chain(step, nodes, s_m, energy)
        pushed = offset + velocity + (force * rung.conjugate()).real / (MASS * stiffness)
        pushed = pushed.clip(-free_m, free_m)
        offset, velocity = pushed, pushed - offset


def _springs(nodes: Points, closed: bool) -> tuple[Points, Floats, float]:
    """The force on each node, its stiffness, and the chain's energy."""
    links = np.diff(nodes.take(np.arange(-2, len(nodes) + 2), mode="wrap"))
    if not closed:  # beyond its ends the chain runs straight on
        links[:2], links[-2:] = links[2], links[-3]
    lengths = np.abs(links)
    per_length = 2.0 / (lengths[1:] + lengths[:-1])
    torque = np.angle(links[1:] * links[:-1].conjugate()) * per_length
    squares = torque * torque
    # A link is turned by the hinges at its two ends, and stretched to ease them.
    inner = links[1:-1] / lengths[1:-1]
    tension = inner * (1j * np.diff(torque) / lengths[1:-1] + (squares[1:] + squares[:-1]) / 4)
    if not closed:
        tension[[0, -1]] = 0.0
    stiffness = (per_length[1:] + per_length[:-1]) / lengths[1:-1] ** 2
    energy = float((squares / per_length)[1:-1].sum())
    return -np.diff(tension), stiffness[1:] + stiffness[:-1], energy
