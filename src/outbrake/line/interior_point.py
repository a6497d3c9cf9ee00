"""A primal-dual interior-point method for problems that are a sum over the spans of a spline.

Minimise f(x) subject to c(x) <= give * y, where y >= 0 are the multipliers. A limit with no give is
hard. One with give is the penalty max(c, 0)² / (2 give), so every step has a solution. With slacks
s >= 0, gradient g, Jacobian J and a positive (Gauss-Newton) Hessian H, Newton's method on

    g + J'y = 0        r = c + s - give y = 0        s y = target

reduces, with D = 1 / (s / y + give), u = target / y - s and e = r + u, to

    (H + J'DJ) dx = -(g + J'(y + D e))        dy = D (J dx + e)        ds = u - s dy / y

The matrix is banded, so a step takes time in proportion to the track's length. Mehrotra's
predictor, a step with target zero, chooses the target for the real step.

There is no line search, which would slow the whole track for one corner. Instead the step length
and the target vary along the track, and where H is too small and the steps swing to and fro, H is
raised for those spans alone.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from outbrake.core.records import Floats, Integers
from outbrake.line.banded import BandedSystem
from outbrake.line.blocks import Blocks

TO_BOUNDARY = 0.995  # share of the way to zero that a slack or multiplier may go in one step
FASTEST_DESCENT = 0.03  # least ratio of the next target to the present mean of s y
DAMPING = 1e-9  # on the diagonal, for unknowns that nothing depends on
FEASIBLE = 2e-3  # largest |r| at a solution; limits are scaled to be of order one
CAUTION = 3.0  # factor on a span's H each time that it swings back without progress
PROGRESS = 0.7  # the most of its residual that a span keeps in a step that counts as progress


@dataclass(frozen=True, eq=False)
class Limits:
    """Constraints `values <= 0`, one of each kind for every span."""

    values: Floats  # [kind, span]
    jacobian: Floats  # [kind, entry, span]; any entries left off the end are zero
    give: float


@dataclass(frozen=True, eq=False)
class Model:
    """A problem near one point. The cost of a typical span is of order one."""

    gradient: Floats  # [entry, span]
    bends: list[Floats]  # each [row, entry, span]; the sum of the rows' outer products is H
    limits: list[Limits]


class Problem(Protocol):
    closed: bool
    columns: Integers  # [entry, span]: the unknowns that each span depends on
    reach: Floats  # the most that each unknown may change in one step

    def model(self, x: Floats, multipliers: Floats | None) -> Model:
        """Without multipliers, only the limits are used."""


@dataclass(frozen=True, eq=False)
class Iterate:
    x: Floats
    multipliers: Floats | None = None  # [kind, span], of an earlier solve of a similar problem


@dataclass(frozen=True)
class Effort:
    """A solve follows the central path as the mean of s y falls from the first gap to the last."""

    first_gap: float  # small for a warm start
    last_gap: float
    max_steps: int = 60


def minimise(problem: Problem, start: Iterate, effort: Effort) -> Iterate:
    solver = _Solver(problem, start, effort.first_gap)
    for _ in range(effort.max_steps):
        if not solver.step(effort.last_gap):
            break
    return Iterate(solver.x, solver.y)


class _Solver:
    def __init__(self, problem: Problem, start: Iterate, gap: float) -> None:
        self._problem, self.x = problem, start.x
        self._system = BandedSystem(problem.columns, len(start.x), problem.closed)
        limits = problem.model(start.x, None).limits
        self._give = np.array([[part.give] for part in limits for _ in part.values])
        known = 0.0 if start.multipliers is None else start.multipliers
        room = self._give * known - np.concatenate([part.values for part in limits])
        self._slack = np.maximum(room, gap / (known + np.sqrt(gap)))
        self.y = gap / self._slack
        self._jacobian = np.zeros((len(self.y), *problem.columns.shape))
        self._caution = np.ones(problem.columns.shape[1])
        self._last_move = np.zeros(problem.columns.shape)
        self._last_error = np.zeros_like(self._caution)
        self._blocks = Blocks(problem.columns.shape[1])
        self._span_of = np.zeros(len(start.x), np.int64)  # one that depends on each unknown
        for entry in problem.columns:
            self._span_of[entry] = np.arange(len(entry))
        self._swung = np.zeros(len(self._caution), bool)

    def step(self, last_gap: float) -> bool:
        """Take one step, unless the problem is solved or its numbers have broken down."""
        model = self._problem.model(self.x, self.y)
        residual = self._take_limits(model.limits) + self._slack - self._give * self.y
        error = np.abs(residual).max(axis=0)
        if (self._slack * self.y).mean() < 2 * last_gap and error.max() < FEASIBLE:
            return False
        stalled = error > np.maximum(PROGRESS * self._last_error, FEASIBLE)
        self._caution[self._swung & stalled] *= CAUTION
        dx, ds, dy = self._direction(model, residual, last_gap)
        if not np.isfinite(dx).all():
            return False
        move = (dx / self._problem.reach)[self._problem.columns]
        primal = self._lengths(self._slack, ds, np.abs(move).max(axis=0))
        self.x = self.x + primal[self._span_of] * dx
        self._slack += primal * ds
        self.y += self._lengths(self.y, dy) * dy
        self._swung = np.einsum("es,es->s", move, self._last_move) < 0.0
        self._last_move, self._last_error = move, error
        return True

    def _take_limits(self, limits: list[Limits]) -> Floats:
        """Gather the Jacobians into one, and return the values."""
        kind = 0
        for part in limits:
            kinds, entries, _ = part.jacobian.shape
            self._jacobian[kind : kind + kinds, :entries] = part.jacobian
            kind += kinds
        return np.concatenate([part.values for part in limits])

    def _direction(
        self, model: Model, residual: Floats, least_target: float
    ) -> tuple[Floats, Floats, Floats]:
        """The predictor-corrector changes to x, the slacks and the multipliers."""
        jacobian, slack, y = self._jacobian, self._slack, self.y
        ratio = slack / y
        stiffness = 1.0 / (ratio + self._give)
        terms = [(rows, np.tile(self._caution, (len(rows), 1))) for rows in model.bends]
        self._system.factor([(jacobian, stiffness), *terms], DAMPING)

        def towards(target: Floats | float) -> tuple[Floats, Floats, Floats]:
            centring = target / y - slack
            error = residual + centring
            pull = np.einsum("kes,ks->es", jacobian, y + stiffness * error)
            dx = self._system.solve(-model.gradient - pull)
            dy = stiffness * (np.einsum("kes,es->ks", jacobian, dx[self._problem.columns]) + error)
            return dx, centring - ratio * dy, dy

        _, ds, dy = towards(0.0)
        ds, dy = ds * self._lengths(slack, ds), dy * self._lengths(y, dy)
        gap = self._blocks.mean((slack * y).mean(axis=0))
        predicted = self._blocks.mean(((slack + ds) * (y + dy)).mean(axis=0))
        target = np.maximum(gap * np.maximum((predicted / gap) ** 3, FASTEST_DESCENT), least_target)
        return towards(target - ds * dy)

    def _lengths(self, values: Floats, changes: Floats, reach_used: Floats | float = 0.0) -> Floats:
        """For each span, the share of `changes`, up to all, that keeps `values` positive."""
        strain = np.maximum((changes / values).min(axis=0) * (-1.0 / TO_BOUNDARY), reach_used)
        return self._blocks.lower_bound(1.0 / np.maximum(strain, 1.0))
