"""A lap's heights and banking, from how the car rose and how its tyres slipped.

Two things show the banking. A car that weaves across it rises and falls in time with the weave,
while the road's own profile is smooth. And tyres slip in proportion to the force on them, which is
the car's acceleration plus gravity's pull down the slope; the weave shows that proportion too.
"""

import numpy as np
from scipy import sparse
from scipy.integrate import cumulative_trapezoid
from scipy.ndimage import gaussian_filter1d, uniform_filter1d
from scipy.sparse.linalg import spsolve

from outbrake.core.maths import GRAVITY
from outbrake.core.records import Floats
from outbrake.driver.profile import Profile
from outbrake.pilot.mapping_plan import Draft
from outbrake.pilot.mapping_rays import NODES_PER_KNOT
from outbrake.pilot.scout import WEAVE_LENGTH

# The least that each kind of equation is doubted, and the doubt that the fit starts with.
LEAST_RIPPLE, FIRST_RIPPLE = 1e-4, 1e-4  # third difference of the height, in knot spacings
LEAST_PULL, FIRST_PULL = 0.01, 0.03  # in g
LEAST_TWIST, FIRST_TWIST = 2e-3, 1e-2  # change of tilt from knot to knot
USUAL_TILT, STEEPEST_TILT = 0.5, 1.0  # rise per metre across
ROUNDS = 3
NEIGHBOURS = 9  # knots over which a doubt is judged


def relief_of(draft: Draft, profile: Profile) -> tuple[Floats, Floats]:
    """At each knot, the centre line's height in m and the road's rise per metre to the left."""
    log = draft.lap.log
    times = np.cumsum(log["step"], dtype=float)
    heights = cumulative_trapezoid(log["rise"], times, initial=0) - log["clearance"]
    heights, offsets = _at_knots(draft, heights), _at_knots(draft, draft.offsets)
    lagging = _at_knots(draft, log["rise"] * log["step"].mean())  # what a step's delay would add
    climbs = np.array([heights, offsets, lagging])[:, :-1] / draft.spacing
    tilt, lag = _tilt(climbs, *_slip(draft, times, profile))
    heights -= np.append(tilt, tilt[0]) * offsets + lag * lagging
    # A ripple in time with the weave would be a row of humps at the road's edges.
    tilt = uniform_filter1d(tilt, round(WEAVE_LENGTH / 2), mode="wrap")
    tilt = np.append(tilt, tilt[0]).clip(-STEEPEST_TILT, STEEPEST_TILT)
    return heights - np.linspace(heights[0], heights[-1], len(heights)), tilt


def _at_knots(draft: Draft, values: Floats) -> Floats:
    """Smoothed so that the ends keep their values and slopes."""
    fine, room = draft.lap.along(values, draft.node_m), 2 * NODES_PER_KNOT
    padded = np.pad(fine, room, mode="reflect", reflect_type="odd")
    return np.asarray(gaussian_filter1d(padded, NODES_PER_KNOT / 2)[room:-room:NODES_PER_KNOT])


def _slip(draft: Draft, times: Floats, profile: Profile) -> tuple[Floats, Floats]:
    """The sideways acceleration in g, and columns that some blend of makes the tyres' force."""
    log = draft.lap.log
    speed = np.maximum(log["speed"], profile.crawl_speed)
    yaw_rate = np.gradient(draft.car_headings, times)
    accel = (speed * yaw_rate + np.gradient(log["side_speed"], times)) / GRAVITY
    swing = yaw_rate * profile.wheelbase / speed / profile.peak_slip_angle
    slide = log["side_speed"] / speed / profile.peak_slip_angle
    tail, pace = swing / 2 - slide, speed / profile.top_speed
    yawing = np.gradient(yaw_rate, times) * profile.wheelbase / GRAVITY
    pulling = np.gradient(speed, times) / GRAVITY
    columns = tail, swing, tail * pace**2, tail * np.abs(tail), tail * pulling, yawing
    signs = np.column_stack([_at_knots(draft, column) for column in columns])
    return _at_knots(draft, accel)[:-1], signs[:-1]


def _tilt(climbs: Floats, accel: Floats, signs: Floats) -> tuple[Floats, float]:
    """Fit the tilts, the blend and the lag. Each equation is trusted as others near it fit."""
    (count, blend), (heights, offsets, lagging) = signs.shape, climbs
    ripple = sparse.diags_array([-1.0, 3, -3, 1], offsets=range(4), shape=(count - 3, count))
    twist = sparse.diags_array([-1.0, 1, 1], offsets=[0, 1, 1 - count], shape=(count, count))
    same = sparse.eye_array(count)
    rising = [ripple @ sparse.diags_array(offsets), None, (ripple @ lagging)[:, None]]
    blocks = [rising, [-same, signs, None], [twist, None, None]]
    rows = sparse.block_array(blocks, format="csr")
    wanted = np.concatenate([ripple @ heights, accel, np.zeros(count)])
    sizes = count - 3, count, count
    least = np.repeat([LEAST_RIPPLE, LEAST_PULL, LEAST_TWIST], sizes)
    variances = np.repeat([FIRST_RIPPLE, FIRST_PULL, FIRST_TWIST], sizes) ** 2
    modest = sparse.diags_array(np.repeat([USUAL_TILT**-2, 1e-2, 1], [count, blend, 1]))
    for _ in range(ROUNDS):
        weighted = rows.T @ sparse.diags_array(1 / variances)
        solved = spsolve((weighted @ rows + modest).tocsc(), weighted @ wanted, "NATURAL")
        variances = np.abs(uniform_filter1d((rows @ solved - wanted) ** 2, NEIGHBOURS)) + least**2
    return solved[:count], float(solved[-1])
