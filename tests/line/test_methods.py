import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from outbrake.car.envelope import point_mass
from outbrake.car.loading import load_envelope
from outbrake.formats.tracks import load_track
from outbrake.line import pieces
from outbrake.line.blend import blended, short_or_smooth
from outbrake.line.edges import Edges
from outbrake.line.relaxation import relaxing
from outbrake.line.solve import find_line
from outbrake.track.model import points_across
from outbrake.track.outline import Post

METHODS = ["shortest", "apex", "relaxation", "blend"]


def length_of(line):
    return (len(line.speed_mps) - (not line.path.closed)) * line.path.step_m


def bending_of(line):
    return (line.path.curvature**2).sum() * line.path.step_m


def winding(length_m, seed=1):
    s = np.arange(0.0, length_m, 5.0)
    heading = sum(0.3 * np.sin(s / wave + seed * wave) for wave in (23, 37, 61, 97, 171))
    return np.cumsum(5 * np.exp(1j * heading))


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.sampled_from(METHODS), st.booleans(), st.sampled_from([1, 0.1]))
def test_every_method_is_legal_and_no_quicker_than_minimum_time(
    make, clearance, seed, method, closed, scale
):
    angle, random = np.angle(make.circle(1)), np.random.default_rng(seed)
    waves = sum(random.normal() * 0.25 / k * np.cos(k * angle + k * seed) for k in range(2, 7))
    points = (make.circle(120) * np.exp(waves))[: 360 if closed else 250]
    track = make.track(scale * points, scale * random.uniform(2.5, 6), closed)
    car = load_envelope("gt" if scale == 1 else "rc")
    line = find_line(track, car, method)
    assert clearance(track, line.path) > 0.49 * car.width_m
    assert line.lap_time_s > 0.9995 * find_line(track, car).lap_time_s


def test_the_shortest_loop_is_a_band_round_the_infield(make):
    """On a wide road that is the infield's convex hull, grown by half a car's width."""
    track = make.track(make.circle(90) * (1 + 0.07 * np.cos(5 * np.angle(make.circle(1)))), 9.0)
    gates = track.gates()
    hull = shapely.multipoints(points_across(gates, gates["edge_left"])).convex_hull
    line = find_line(track, point_mass(), "shortest")
    assert length_of(line) == pytest.approx(hull.length + 2 * np.pi, abs=0.05)


def test_the_heuristic_goes_outside_apex_outside(make):
    bend = 40j + 40 * np.exp(1j * np.linspace(-np.pi / 2, 0, 30))
    straight = np.linspace(5, 200, 40)
    track = make.track(np.concatenate([-straight[::-1], bend, bend[-1] + 1j * straight]), 6, False)
    path = find_line(track, point_mass(), "apex").path
    lead = 10 / np.tan(np.pi / 8)  # where the widest arc meets the outer edge
    places = [200 - lead, 200 + 10 * np.pi, 200 + 20 * np.pi + lead]
    assert np.interp(places, path.track_s_m, path.offset_m) == pytest.approx([-5, 5, -5], abs=0.7)


@pytest.mark.parametrize("name", ["figure_eight", "oval"])
def test_the_springs_settle_on_the_least_curved_line(inputs, name):
    track = load_track(inputs / f"{name}.csv")
    least = bending_of(find_line(track, point_mass(), "min-curvature"))
    first, *_, last = relaxing(Edges(track, point_mass(), 0.0))
    assert first.energy > 1.1 * least and last.energy == pytest.approx(least, rel=0.02)
    assert bending_of(find_line(track, point_mass(), "relaxation")) < 1.01 * least


def test_springs_move_only_across_the_road(make):
    chains = list(relaxing(Edges(make.track(make.circle(60), 6.0), point_mass(), 0.0)))
    assert np.abs(chains[0].nodes) == pytest.approx(60, abs=0.02)
    assert np.abs(chains[-1].nodes) == pytest.approx(65, abs=0.02)
    assert np.angle(chains[-1].nodes / chains[0].nodes) == pytest.approx(0, abs=1e-3)


def test_a_blend_runs_from_least_curved_to_shortest_and_the_best_is_chosen(inputs):
    track, car = load_track(inputs / "figure_eight.csv"), load_envelope("kart")
    edges = Edges(track, car, 0.0)
    blender = short_or_smooth(edges)
    paths = [edges.path(blended(blender, share)) for share in np.linspace(0, 1, 7)]
    lengths = [len(path.x_m) * path.step_m for path in paths]
    ends = [length_of(find_line(track, car, method)) for method in ("min-curvature", "shortest")]
    assert (np.diff(lengths) < 0).all() and lengths[::6] == pytest.approx(ends, abs=0.1)
    tried_s = [edges.lap_time_s(blended(blender, share)) for share in np.linspace(0, 1, 37)]
    assert find_line(track, car, "blend").lap_time_s < min(tried_s) + 0.005


def test_on_a_ring_the_best_blend_is_the_inside(make):
    line = find_line(make.track(make.circle(60), 6.0), make.car(), "blend")
    assert line.lap_time_s == pytest.approx(2 * np.pi * np.sqrt(55 / 10), rel=1e-3)


@pytest.mark.parametrize("method", ["min-time", "min-curvature", "shortest"])
def test_a_stage_solved_in_pieces_matches_one_solved_whole(make, clearance, monkeypatch, method):
    post = Post(at_m=2010, offset_m=0.5, radius_m=1.0)  # beside a join
    track, car = make.track(winding(6000), 5.0, False, obstacles=(post,)), load_envelope("rally")
    whole = find_line(track, car, method)
    monkeypatch.setattr(pieces, "LONGEST_PIECE_M", 1500.0)
    joined = find_line(track, car, method)
    assert joined.lap_time_s != whole.lap_time_s
    aim = {"min-time": lambda line: line.lap_time_s, "min-curvature": bending_of}.get(
        method, length_of
    )
    assert aim(joined) == pytest.approx(aim(whole), rel=1e-3)
    assert clearance(track, joined.path) > 0.49 * car.width_m
    x, y = track.obstacles["x"], track.obstacles["y"]
    assert np.hypot(joined.path.x_m - x, joined.path.y_m - y).min() > 1 + 0.49 * car.width_m
