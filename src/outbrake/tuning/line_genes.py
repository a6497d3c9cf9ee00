"""Two ways to write a line as genes: blends by segment, and the minimum-time line by corner."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from outbrake.car.envelope import Envelope
from outbrake.core.records import Floats
from outbrake.driver.plan import SMOOTHNESS
from outbrake.line.blend import Blender, best_share, blended, short_or_smooth
from outbrake.line.edges import Edges
from outbrake.line.min_time import fastest
from outbrake.line.spline import Spline
from outbrake.tuning.stretches import Pace, eased, felt_at, segments_of, zones_of

FIRST_SHARES = (0.1, 0.3, 0.6)  # of single blends that join the best one in the first generation
FIRST_TRUSTS = (1.0, 0.96, 1.04)
LEAST_TRUST, MOST_TRUST = 0.9, 1.15
MORE_GRIP, MORE_POWER = 1.12, 1.3


@dataclass(frozen=True, eq=False)
class LineGenes:
    low: Floats
    high: Floats
    start: Floats  # [genome, gene]; the first is the line to beat
    s_m: Floats  # along the track, by knot
    blamed: Floats  # [gene, knot]: 1 where a gene answers for the time taken, and else 0
    express: Callable[[Floats], tuple[Spline, Floats | None]]  # the curve, and trust by knot


def segment_blends(edges: Edges) -> LineGenes:
    """A gene for each segment: its share of the way from the least curved line to the shortest."""
    blender = short_or_smooth(edges)
    segment = segments_of(blender)
    count, closed = segment.max() + 1, edges.track.closed

    def express(genes: Floats) -> tuple[Spline, None]:
        return blended(blender, eased(genes[segment], closed)), None

    shares = [best_share(blender), *FIRST_SHARES]
    return LineGenes(
        low=np.zeros(count),
        high=np.ones(count),
        start=np.outer(shares, np.ones(count)),
        s_m=blender.s_m[: len(segment)],
        blamed=felt_at(segment, Pace(blender)),
        express=express,
    )


def corner_changes(edges: Edges) -> LineGenes:
    """For each corner: its shares of some lines for slightly different cars, then its speed.

    Each of those lines is a minimum-time one, so any mixture is smooth, legal and nearly as quick.
    Speed is trust in the grip, with one gene for braking in a straight line and one for cornering.
    """
    base, *others = (
        fastest(Edges(edges.track, car, edges.margin_m), SMOOTHNESS)
        for car in (edges.envelope, *_variants(edges.envelope))
    )
    blender = Blender(edges, base, others)
    pace, closed = Pace(blender), edges.track.closed
    zone = zones_of(pace)
    count = zone.max() + 1
    hardest = np.array([pace.turning[zone == index].max() for index in range(count)])
    turning = pace.turning / (hardest[zone] + 1e-9)

    def express(genes: Floats) -> tuple[Spline, Floats]:
        *moves, braking, cornering = genes.reshape(-1, count)[:, zone]
        shares = moves / np.maximum(np.sum(moves, axis=0), 1.0)
        curve = blender.curve(np.array([eased(share, closed) for share in shares]))
        return curve, braking + turning * (cornering - braking)

    def genome(share: float, trust: float) -> Floats:
        return np.repeat([share] * len(others) + [trust] * 2, count)

    return LineGenes(
        low=genome(0.0, LEAST_TRUST),
        high=genome(1.0, MOST_TRUST),
        start=np.array([genome(0.0, trust) for trust in FIRST_TRUSTS]),
        s_m=blender.s_m[: len(zone)],
        blamed=np.tile(felt_at(zone, pace), (len(others) + 2, 1)),
        express=express,
    )


def _variants(car: Envelope) -> list[Envelope]:
    """A car that can take a tighter line, and one that needs a later apex to use its power."""
    return [
        dataclasses.replace(car, lateral=car.lateral * MORE_GRIP),
        dataclasses.replace(car, traction=car.traction / MORE_POWER, drive=car.drive * MORE_POWER),
    ]
