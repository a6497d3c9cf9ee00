"""A primal-dual interior-point method for problems that are a sum over the spans of a spline.

Minimise f(x) subject to c(x) <= give * y, where y >= 0 are the multipliers. A limit with no give is
hard. One with give is the penalty max(c, 0)² / (2 give), so every step has a solution. With slacks
s >= 0, gradient g, Jacobian J and a positive (Gauss-Newton) Hessian H, Newton's method on

    g + J'y = 0        r = c + s - give y = 0        s y = target

reduces, with D = 1 / (s / y + give) and e = r + target / y - s, to

    (H + J'DJ) dx = -(g + J'(y + D e))        dy = D (J dx + e)        ds = target / y - s - s dy / y

The matrix is banded, so a step takes time in proportion to the track's length. Mehrotra's
predictor, a step with target zero, chooses the target for the real step.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from outbrake.core.records import Floats, Integers
from outbrake.line.banded import BandedSystem

MAX_STEPS = 60
TO_BOUNDARY = 0.995  # share of the way to zero that a slack or multiplier may go in one step
FASTEST_DESCENT = 0.03  # least ratio of the next target to the present mean of s y
DAMPING = 1e-9  # on the diagonal, for unknowns that nothing depends on
FEASIBLE = 2e-3  # largest |r| at a solution; limits are scaled to be of order one


@dataclass(frozen=True, eq=False)
class Limits:
    """Constraints `values <= 0`, one of each kind for every span."""

    values: Floats  # [kind, span]
    jacobian: Floats  # [kind, entry, span]
    give: Floats  # [kind, 1]


@dataclass(frozen=True, eq=False)
class Model:
    """A problem near one point. The cost of a typical span is of order one."""

    gradient: Floats  # [entry, span]
    bends: Floats  # [row, entry, span]; the sum of their outer products is H
    limits: Limits


class Problem(Protocol):
    closed: bool
    columns: Integers  # [entry, span]: the unknowns that each span depends on
    reach: Floats  # the most that each unknown may change in one step

    def model(self, x: Floats, multipliers: Floats | None) -> Model: ...


@dataclass(frozen=True, eq=False)
class Iterate:
    x: Floats
    multipliers: Floats | None = None


def minimise(problem: Problem, start: Iterate, first_gap: float, last_gap: float) -> Iterate:
    """Follow the central path as the mean of s y falls from `first_gap` to `last_gap`."""
    x = start.x
    system = BandedSystem(problem.columns, len(x), problem.closed)
    model = problem.model(x, start.multipliers)
    known = 0.0 if start.multipliers is None else start.multipliers
    slack = np.maximum(
        model.limits.give * known - model.limits.values, first_gap / (known + np.sqrt(first_gap))
    )
    y = first_gap / slack
    for count in range(MAX_STEPS):
        model = problem.model(x, y)
        residual = model.limits.values + slack - model.limits.give * y
        gap = float((slack * y).mean())
        if TRACE:
            print(
                count,
                f"gap {gap:.1e} res {np.abs(residual).max():.1e} {np.abs(residual).max(1).argmax()}",
                getattr(problem, "cost", 0),
                end=" ",
            )
        if gap < 2 * last_gap and np.abs(residual).max() < FEASIBLE:
            break
        dx, ds, dy = _direction(system, problem.columns, model, slack, y, residual, last_gap)
        primal = min(_longest_step(slack, ds), 1.0 / max(1.0, np.abs(dx / problem.reach).max()))
        if not np.isfinite(dx).all():
            break
        if TRACE:
            print(f"{primal:.2f} {_longest_step(y, dy):.2f} {np.abs(dx / problem.reach).max():.3f}")
        x, slack, y = x + primal * dx, slack + primal * ds, y + _longest_step(y, dy) * dy
    LOG.append(count)
    return Iterate(x, y)


TRACE = False
LOG = []


def _direction(
    system: BandedSystem,
    columns: Integers,
    model: Model,
    slack: Floats,
    y: Floats,
    residual: Floats,
    least_target: float,
) -> tuple[Floats, Floats, Floats]:
    """The predictor-corrector changes to x, the slacks and the multipliers."""
    jacobian = model.limits.jacobian
    ratio = slack / y
    stiffness = 1.0 / (ratio + model.limits.give)
    system.factor(np.concatenate([model.bends, jacobian * np.sqrt(stiffness)[:, None]]), DAMPING)

    def towards(target: Floats | float) -> tuple[Floats, Floats, Floats]:
        centring = target / y - slack
        error = residual + centring
        pull = np.einsum("kes,ks->es", jacobian, y + stiffness * error)
        dx = system.solve(-model.gradient - pull)
        dy = stiffness * (np.einsum("kes,es->ks", jacobian, dx[columns]) + error)
        return dx, centring - ratio * dy, dy

    _, ds, dy = towards(0.0)
    ds, dy = ds * _longest_step(slack, ds), dy * _longest_step(y, dy)
    gap, predicted = (slack * y).mean(), ((slack + ds) * (y + dy)).mean()
    target = max(gap * max((predicted / gap) ** 3, FASTEST_DESCENT), least_target)
    return towards(target - ds * dy)


def _longest_step(values: Floats, changes: Floats) -> float:
    """The share of `changes`, up to all, that keeps `values` positive."""
    return TO_BOUNDARY / max(TO_BOUNDARY, -float((changes / values).min()))
