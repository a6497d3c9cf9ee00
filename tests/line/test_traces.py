import numpy as np
import pytest
import shapely

import outbrake
from outbrake.core.errors import OutbrakeError


def rows(points):
    return np.column_stack([points.real, points.imag])


def points_of(line):
    return np.column_stack([line.path.x_m, line.path.y_m])


def radii_of(line):
    return np.hypot(line.path.x_m, line.path.y_m)


def misses(points, line):
    return shapely.distance(shapely.points(points), shapely.LinearRing(points_of(line)))


@pytest.fixture(scope="module")
def ring(make):
    return make.track(make.circle(100), 8.0)


@pytest.fixture(scope="module")
def crossover(inputs):
    track = outbrake.load_track(inputs / "figure_eight.csv")
    return track, outbrake.find_line(track)


@pytest.mark.parametrize("name", ["line.csv", "line.json", "line.ai"])
def test_an_exported_line_comes_back_the_same(crossover, tmp_path, name):
    track, line = crossover
    outbrake.write_line(line, tmp_path / name, track=track)
    again = outbrake.find_line(track, points=tmp_path / name)
    assert again.method == "drawn" and misses(points_of(line), again).max() < 0.01
    assert again.lap_time_s == pytest.approx(line.lap_time_s, rel=1e-3)


@pytest.mark.parametrize("direction", [1, -1])
def test_waypoints_are_passed_through_from_any_start_and_either_way(crossover, direction):
    track, line = crossover
    waypoints = np.roll(points_of(line), 200, axis=0)[:: 30 * direction]
    drawn = outbrake.find_line(track, points=waypoints)
    assert misses(waypoints, drawn).max() < 0.05
    assert drawn.lap_time_s < 1.02 * line.lap_time_s


@pytest.mark.parametrize("radius", [12, 100])
def test_a_shaky_hand_is_steadied(make, radius):
    track = make.track(make.circle(radius), 5.0)
    shaky = rows(make.circle(radius - 2)) + np.random.default_rng(1).normal(0, 0.3, (360, 2))
    line = outbrake.find_line(track, make.car(), points=shaky)
    assert radii_of(line) == pytest.approx(radius - 2, abs=0.25)
    assert line.path.curvature == pytest.approx(1 / (radius - 2), rel=0.25)


def test_a_stroke_that_leaves_the_road_is_eased_back_without_kinks(make, ring, clearance):
    line = outbrake.find_line(ring, make.car(), points=rows(make.circle(101) + 8))
    assert clearance(ring, line.path) > 0.99
    assert line.path.curvature == pytest.approx(0.01, rel=0.1)


def test_each_lap_counts_equally_however_it_was_sampled(make, ring):
    laps = [rows(make.circle(96, 3000)), rows(make.circle(99, 90)), rows(make.circle(105, 200))]
    apart, in_one_log = (
        radii_of(outbrake.find_line(ring, make.car(), "average", points=points))
        for points in (laps, np.concatenate(laps))
    )
    assert apart == pytest.approx(100, abs=0.03)
    assert in_one_log == pytest.approx(100, abs=0.1)  # that log jumps on the start line


def test_a_trip_off_the_road_is_left_out_of_the_average(make, ring):
    spin = make.circle(102) * np.where(np.arange(360) // 30 == 4, 1.3, 1)
    line = outbrake.find_line(ring, make.car(), points=[rows(make.circle(102)), rows(spin)])
    assert line.method == "average" and radii_of(line) == pytest.approx(102, abs=0.05)


def test_the_average_of_our_own_telemetry_is_the_line_that_was_raced(crossover, tmp_path):
    track, _ = crossover
    race = outbrake.run_race(track, cars=2, laps=3)
    outbrake.write_telemetry(race, tmp_path / "laps.csv")
    line = outbrake.find_line(track, points=tmp_path / "laps.csv")
    assert line.method == "average" and misses(points_of(race.line), line).mean() < 0.3


@pytest.mark.parametrize("spans", [[(0, 1), (0, 1)], [(0, 1), (0.3, 0.7)], [(-0.06, 1), (0.5, 2)]])
def test_the_average_has_no_kink_where_a_run_starts_or_ends(make, ring, spans):
    turns = [np.arange(start, end, 0.003) for start, end in spans]
    spirals = [
        (radius + 2 * turn) * np.exp(2j * np.pi * turn)
        for radius, turn in zip([95, 101], turns, strict=True)
    ]
    line = outbrake.find_line(ring, make.car(), points=[rows(spiral) for spiral in spirals])
    assert line.path.curvature == pytest.approx(0.01, rel=0.2)


def test_the_way_off_the_grid_is_left_out_of_the_average(make, ring):
    turn = np.arange(-0.08, 1, 0.002)
    run = rows((100 + 60 * np.minimum(turn, 0)) * np.exp(2j * np.pi * turn))
    line = outbrake.find_line(ring, make.car(), "average", points=run)
    assert radii_of(line) == pytest.approx(100, abs=0.05)


def test_points_in_degrees_are_refused_with_the_cure(ring):
    with pytest.raises(OutbrakeError, match=r"cannot be GPX.*x_m and y_m"):
        outbrake.find_line(ring, points="lap.gpx")


def test_a_spreadsheet_log_with_its_own_column_names(make, ring, tmp_path):
    text = "My laps\nTime;Lap No;Pos X (m);Pos Y (m)\n" + "".join(
        f"0;{lap};{point.real:.3f};{point.imag:.3f}\n".replace(".", ",")
        for lap, radius in enumerate([97, 101], 1)
        for point in make.circle(radius)
    )
    (tmp_path / "log.csv").write_text(text)
    line = outbrake.find_line(ring, points=tmp_path / "log.csv")
    assert radii_of(line) == pytest.approx(99, abs=0.05)


@pytest.mark.parametrize(
    ("method", "points", "message"),
    [
        ("drawn", None, "needs points"),
        ("blend", [[100, 0], [0, 100], [-100, 0]], "takes no points"),
        ("genetic", [[100, 0], [0, 100], [-100, 0]], "takes no points"),
        ("drawn", [[100, 0], [0, 100]], "from 3"),
        ("drawn", [[100, 0], [0, 1000], [-100, 0]], r"\(0.0, 1000.0\) is far"),
        ("drawn", [[100, 0], [0, np.nan], [-100, 0]], "not a number"),
        ("drawn", [1, 2, 3], "rows of two"),
        ("average", [[10, 0], [0, 10], [-10, 0]], "100% of the points"),
        ("average", [[100, 0], [99, 10], [98, 20]], "whole lap"),
        ("fastest", None, "refined"),
    ],
)
def test_points_that_cannot_be_followed_are_refused(ring, method, points, message):
    with pytest.raises(OutbrakeError, match=message):
        outbrake.find_line(ring, "gt", method, points=points)
