"""Tracks given as two edges: tables, cone maps and occupancy maps."""

import json
import subprocess
import sys

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from outbrake import OutbrakeError, find_line, load_track, run_race
from outbrake.track.between import outline_between
from outbrake.track.build import build_track
from outbrake.track.model import points_across


def edges_of(track):
    gates = track.gates()
    return points_across(gates, gates["edge_left"]), points_across(gates, -gates["edge_right"])


def furthest(points, line):
    return shapely.distance(shapely.points(points), shapely.linestrings(line)).max()


def assert_keeps(track, left, right, within):
    for given_edge, built in zip((left, right), edges_of(track), strict=True):
        given_edge = np.vstack([given_edge, given_edge[:1]]) if track.closed else given_edge
        assert max(furthest(given_edge, built), furthest(built, given_edge)) < within


@pytest.fixture(scope="module")
def oval(inputs):
    sides = "left", "right"
    return [np.loadtxt(inputs / f"oval_{side}.csv", delimiter=",", skiprows=1) for side in sides]


def test_the_oval_from_either_file_or_both(inputs, oval):
    left, right = inputs / "oval_left.csv", inputs / "oval_right.csv"
    for files in [left], [right], [left, right], [right, left]:
        track = load_track(*files)
        assert track.closed and track.length_m == pytest.approx(491, rel=0.005)
        assert_keeps(track, *oval, within=0.03)
    reference = find_line(inputs / "oval.csv").lap_time_s
    assert find_line(track).lap_time_s == pytest.approx(reference, rel=0.005)
    assert_keeps(load_track(left, reverse=True), *oval[::-1], within=0.03)
    assert_keeps(load_track(left, mirror=True), *(e * (-1, 1) for e in oval[::-1]), within=0.03)


@pytest.mark.parametrize("command", ["track A B", "line A --right B", "race A B --no-replay"])
def test_every_command_takes_the_options(tmp_path, oval, command):
    for name, edge in zip("AB", oval, strict=True):
        np.savetxt(tmp_path / name, edge)
    options = "--scale 2 --mirror --reverse --width 12 --json"
    words = [sys.executable, "-m", "outbrake", *command.split(), *options.split()]
    result = json.loads(subprocess.run(words, cwd=tmp_path, capture_output=True).stdout)
    if "race" in command:
        reference = run_race(load_track(tmp_path / "A", tmp_path / "B"), cars=1, record=False)
        assert result["reference_lap_s"] > 1.3 * reference.reference_lap_s
    else:
        assert result["length_m"] == pytest.approx(982, rel=0.04)


def rows(edge, form):
    return "".join(form.format(*point) + "\n" for point in edge)


def side_by_side(left, right):
    cells = [f"{x},{y}" for x, y in right] + [","] * (len(left) - len(right))
    lines = [f"{x},{y},{rest}\n" for (x, y), rest in zip(left, cells, strict=True)]
    return "Left X,Left Y,x_right_m,y_right_m\n" + "".join(lines)


ONE_FILE = {
    "columns.csv": side_by_side,
    "labels.csv": lambda a, b: "side,x,y\n" + rows(b, "Right,{},{}") + rows(a, "Left,{},{}"),
    "colours.csv": lambda a, b: rows(a, "{};{};blue") + "0;0;orange\n" + rows(b, "{};{};yellow"),
    "comments.csv": lambda a, b: f"# left\n{rows(a, '{} {}')}\n# right\n{rows(b, '{} {}')}",
    "titles.csv": lambda a, b: f"Outer\nx,y\n{rows(b, '{},{}')}Inner\nx,y\n{rows(a, '{},{}')}",
    "lists.yaml": lambda a, b: f"left: {a.tolist()}\nright: {b.tolist()}",
}


@pytest.mark.parametrize("name", ONE_FILE)
def test_both_edges_in_one_file(tmp_path, oval, name):
    (tmp_path / name).write_text(ONE_FILE[name](*oval))
    assert_keeps(load_track(tmp_path / name), *oval, within=0.03)


@pytest.mark.parametrize(
    ("row", "message"),
    [("lfet,0,-35", "line 2: names no edge"), ("left,n/a,-35", "line 2, column 2")],
)
def test_a_faulty_first_row_is_not_taken_for_a_title(tmp_path, oval, row, message):
    (tmp_path / "both.csv").write_text(ONE_FILE["labels.csv"](*oval).replace("\n", f"\n{row}\n", 1))
    with pytest.raises(OutbrakeError, match=message):
        load_track(tmp_path / "both.csv", width_m=10)


@settings(max_examples=12)
@given(
    name=st.sampled_from(["figure_eight", "open_road", "wide_hairpin", "random:2", "random:14"]),
    steps=st.tuples(st.integers(1, 3), st.integers(1, 3)),
    start=st.integers(0, 500),
    backwards=st.sampled_from([(1, 1), (1, -1), (-1, 1)]),
)
def test_any_counts_starts_and_directions(inputs, name, steps, start, backwards):
    source = load_track(name if ":" in name else inputs / f"{name}.csv")
    left, right = (
        edge[:-1:step] if source.closed else np.vstack([edge[:-1:step], edge[-1:]])
        for edge, step in zip(edges_of(source), steps, strict=True)
    )
    right = np.roll(right, start * source.closed, axis=0)
    track = build_track(outline_between(left[:: backwards[0]], right[:: backwards[1]]))
    assert track.closed == source.closed
    # The wide hairpin's own centre line runs outside the middle of its road.
    assert track.length_m == pytest.approx(source.length_m, rel=0.05 if "wide" in name else 0.01)
    assert_keeps(track, left, right, within=0.02 * source.width_m)


def test_a_thin_wall_in_a_square_room():
    wall, room = shapely.box(4, 3.9, 36, 4.1), shapely.box(0, 0, 40, 8)
    left, right = (shapely.get_coordinates(shape) for shape in (wall, room))
    track = build_track(outline_between(left, right))
    path = find_line(track, "rc").path
    assert shapely.distance(shapely.points(path.x_m, path.y_m), wall).min() > 0.1
    assert run_race(track, "rc", cars=1, record=False).results[0].off_track_s == 0


def test_a_stage_ends_where_its_shorter_edge_does_and_takes_its_heights():
    left, right = [(-40, 5, 0), (100, 5, 0)], [(0, -5, 1), (50, -5, 1), (130, -5, 1)]
    track = build_track(outline_between(left, right))
    assert track.length_m == pytest.approx(100, abs=3)
    assert track.gates()["slope_y_left"] == pytest.approx(-0.1, abs=0.01)


def test_edges_that_make_no_road(oval):
    left, right = oval
    with pytest.raises(OutbrakeError, match=r"edges cross near x = "):
        outline_between(left + np.array([0, 13]), right)
    with pytest.raises(OutbrakeError, match="one edge is a loop"):
        outline_between(left, right[:40])
    with pytest.raises(OutbrakeError, match="different edges"):
        outline_between(left, left)


@pytest.fixture
def cones(tmp_path, oval):
    points = np.vstack([*oval, [(0, 0), (0, -40)]])  # the last two are false detections
    text = "".join(f"{7 * n}:\n- {x}\n- {y}\n" for n, (x, y) in enumerate(points))
    (tmp_path / "cone_map_3.yaml").write_text(text)
    ids = np.split(7 * np.arange(len(points) - 2), [len(oval[0])])
    (tmp_path / "boundaries_3.yaml").write_text(
        f"left: {ids[0].tolist()}\nright: {ids[1].tolist()}"
    )
    return tmp_path / "cone_map_3.yaml", tmp_path / "boundaries_3.yaml"


def test_cones_from_either_file_or_both(cones, oval):
    for files in cones[:1], cones[1:], cones, cones[::-1]:
        assert_keeps(load_track(*files), *oval, within=0.03)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("left: [0, 5]\nright: [7, 14]", "point 2 of left is cone '5'"),
        ("left: [0, 7\nright: [", "line 2: is not valid YAML"),
        ("left: &a [0, 7]\nright: *a", "alias"),
        ("left: " + "[" * 20 + "]" * 20, "nested too deeply"),
        ("left: 7\nright: [7]", "must be a list"),
    ],
    ids=range(5),
)
def test_faulty_boundaries(cones, text, message):
    cones[1].write_text(text)
    with pytest.raises(OutbrakeError, match=rf"boundaries_3\.yaml.*{message}"):
        load_track(cones[0])


@pytest.mark.real_data
@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_real_cones_are_lapped(shared, number):
    track = load_track(shared / f"data/cones/cone_map_{number}.yaml")
    (result,) = run_race(track, "kart", cars=1, laps=2, record=False).results
    assert result.finished and result.off_track_s == 0


@pytest.fixture
def mapped(tmp_path):
    """A ring from 8 to 10 m round (0, 9), as a robot would map it, with a post at (9.4, 9)."""

    def write(name="lab.pgm", outside=205, extra="", leak=False, origin="[-12, -3, 0]"):
        image = Image.new("L", (480, 500), outside)
        draw = ImageDraw.Draw(image)
        for radius, shade in (202, 0), (200, 254), (160, 0), (158, outside):
            draw.circle((239.5, 259.5), radius, shade)
        draw.circle((427.5, 259.5), 4, 0)
        draw.point((60, 260), 0)
        draw.line([(240, 70), (240, 0 if leak else 30)], 254, 2)  # a beam through the wall
        (Image.eval(image, lambda v: 255 - v) if "negate" in extra else image).save(tmp_path / name)
        text = f"image: /home/robot/{name}\nresolution: 0.05\norigin: {origin}\n{extra}"
        (tmp_path / "map.yaml").write_text(text)
        return tmp_path / "map.yaml"

    return write


@pytest.mark.parametrize(
    "kind",
    [{}, {"extra": "free_thresh: 0.25"}, {"extra": "negate: 1"}, {"outside": 255, "leak": True}],
)
def test_an_occupancy_map(mapped, kind):
    path = mapped(**kind)
    for track in load_track(path), load_track(path.with_name("lab.pgm")):
        left, right = (np.hypot(*(edge - (0, 9)).T) for edge in edges_of(track))
        assert left == pytest.approx(8, abs=0.1) and right == pytest.approx(10, abs=0.15)
        assert points_across(track.gates(), 0.0)[0] == pytest.approx((0, 0), abs=0.3)
        (post,) = track.obstacles
        assert (post.x, post.y, post.radius) == pytest.approx((9.4, 9, 0.2), abs=0.07)


def test_a_maps_yaw_turns_it(mapped):
    (post,) = load_track(mapped(origin=f"[3, -12, {np.pi / 2}]")).obstacles
    assert (post.x, post.y) == pytest.approx((-9, 9.4), abs=0.07)


def test_faulty_maps(mapped):
    path = mapped("lab.png")
    image = path.with_name("lab.png")
    faults = {
        "damaged": lambda: image.write_bytes(image.read_bytes()[:400]),
        "no ring": lambda: Image.new("L", (99, 99), 255).save(image),
        "limit of 40,000,000 pixels": lambda: Image.new("1", (7000, 7000)).save(image),
        "has no scale": path.unlink,
    }
    for message, damage in faults.items():
        damage()
        with pytest.raises(OutbrakeError, match=message):
            load_track(image)


@pytest.mark.real_data
@pytest.mark.parametrize("name", ["Monza", "Oschersleben", "Spielberg"])
def test_real_maps_match_their_centre_lines(shared, name):
    track = load_track(shared / f"data/f1tenth/{name}_map.png")
    known = load_track(shared / f"data/f1tenth/{name}_centerline.csv")
    ours, theirs = (shapely.linestrings(points_across(t.gates(), 0.0)) for t in (track, known))
    assert track.length_m == pytest.approx(known.length_m, rel=0.01)
    assert shapely.distance(shapely.points(ours.coords), theirs).mean() < 0.05
    assert ours.interpolate(20).distance(theirs.interpolate(20)) < 0.3
