import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import BSpline

from outbrake.line.banded import BandedSystem
from outbrake.line.edges import Edges
from outbrake.line.min_curvature import MinCurvature
from outbrake.line.min_time import MinTime
from outbrake.line.rails import Rails, smoothed_centre
from outbrake.line.spline import Spline


@given(st.integers(8, 60), st.booleans(), st.integers(0, 999))
def test_the_banded_solve_agrees_with_a_dense_one(size, closed, seed):
    random = np.random.default_rng(seed)
    columns = Spline(np.zeros(size, complex), closed).windows()
    rows, weights = random.normal(size=(3, *columns.shape)), random.random((3, columns.shape[1]))
    right_side = random.normal(size=columns.shape)
    dense, total = 0.1 * np.eye(size), np.zeros(size)
    for span, unknowns in enumerate(columns.T):
        block = rows[:, :, span]
        dense[np.ix_(unknowns, unknowns)] += block.T @ np.diag(weights[:, span]) @ block
        total[unknowns] += right_side[:, span]
    system = BandedSystem(columns, size, closed)
    system.factor([(rows, weights)], 0.1)
    assert system.solve(right_side) == pytest.approx(np.linalg.solve(dense, total))


@pytest.mark.parametrize("derivative", [0, 1, 2])
def test_the_spline_agrees_with_scipy(derivative):
    controls = np.random.default_rng(1).normal(size=24).view(complex)
    t = np.linspace(-0.5, 9.5, 77)
    expected = BSpline(np.arange(-3.0, 13.0), controls, 3)(t, derivative)
    assert Spline(controls, False)(t, derivative) == pytest.approx(expected)


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize("objective_on", [MinCurvature, lambda rails: MinTime(rails, 1.0)])
def test_the_limits_change_as_their_jacobians_say(make, objective_on, closed):
    """Along a random direction, by central differences of the whole model."""
    points = make.circle(50) * (1 + 0.2 * np.cos(3 * np.angle(make.circle(1))))
    track = make.track(points[: 360 if closed else 200], 5.0, closed, lambda z: np.sin(z / 70) / 8)
    car = make.car(drive=5.0, downforce=0.002, load_exponent=0.9, cornering_drag=0.06)
    edges = Edges(track, car, 0.0)
    objective = objective_on(Rails(edges, smoothed_centre(edges)))
    x = objective.start
    objective.renew(x)
    step = 1e-7 * np.random.default_rng(0).normal(size=len(x))
    models = [objective.model(x + side * step, None).limits for side in (0, 1, -1)]
    for here, ahead, behind in zip(*models, strict=True):
        moves = step[objective.columns][: here.jacobian.shape[1]]
        predicted = np.einsum("kes,es->ks", here.jacobian, moves)
        assert predicted == pytest.approx((ahead.values - behind.values) / 2, rel=1e-2, abs=1e-9)
